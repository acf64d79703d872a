#pragma once

#include <string_view>

// The style and the script of the HTML walkthrough. The page defines the colours that they use.

namespace hloscope::views {

inline constexpr std::string_view kWalkthroughStyle = R"css(
* { box-sizing: border-box; }
body { margin: 0; background: var(--paper); color: var(--ink);
       font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1, h2, h3, p, dl, dd, ol, ul { margin: 0; padding: 0; list-style: none; }
h1 { font-size: 16px; } h2 { font-size: 21px; } h3 { font-size: 14px; margin: 4px 0 6px; }
small, dt, .quiet { color: var(--muted); font-size: 12px; }
.good { color: var(--good); } .bad { color: var(--bad); } .warning { color: var(--warning); }
button { font: inherit; color: inherit; background: none; border: 1px solid var(--rule);
         border-radius: 6px; padding: 3px 12px; cursor: pointer; white-space: nowrap; }
button:disabled { color: var(--faint); cursor: default; }
button[aria-pressed=true] { background: var(--selected); border-color: var(--accent); }
body > header { display: flex; gap: 4px 14px; align-items: center; flex-wrap: wrap;
                padding: 9px 16px; border-bottom: 1px solid var(--rule); }
body > header p { flex: 1 1 260px; }
nav { background: var(--panel); border-right: 1px solid var(--rule); padding: 8px 0; }
nav li > * { display: grid; grid-template-columns: 30px 1fr; gap: 8px; padding: 3px 10px 3px 4px;
             color: inherit; text-decoration: none; }
nav li > span { color: var(--muted); font-size: 12px; padding: 0 10px 0 4px; }
nav i { font-style: normal; text-align: right; color: var(--muted); }
nav a { font-size: 13px; } nav .changes { font-weight: 600; }
nav a:hover, nav a[aria-current] { background: var(--selected); }
section > header { padding: 12px 16px 0; border-bottom: 1px solid var(--rule); }
.caption { font-size: 17px; white-space: pre-line; }
dl { display: flex; flex-wrap: wrap; gap: 2px 28px; margin: 6px 0 10px; } dd { font-weight: 600; }
.tabs { display: flex; flex-wrap: wrap; gap: 6px; padding-bottom: 10px; }
.tabs .zoom { margin-left: auto; }
.view > svg { display: block; margin: 0 auto; max-width: 100%; height: auto; }
.view > p { padding: 16px; }
.actual .view > svg { max-width: none; }
.lines { font: 12px/1.5 ui-monospace, monospace; white-space: pre; width: max-content;
         min-width: 100%; padding: 8px 0; }
.lines div { padding: 0 16px; min-height: 1.5em; }
.lines .added { background: var(--added); } .lines .removed { background: var(--removed); }
.lines .changed { background: var(--changed); } .lines .fold { background: var(--panel); color: var(--muted); }
mark { background: none; color: inherit; font-weight: 700; text-decoration: underline; }
aside { border-left: 1px solid var(--rule); padding: 12px 16px; }
aside li, aside p { margin-bottom: 9px; } aside small, .notes b { display: block; }
.notes li { border-left: 3px solid; padding-left: 9px; white-space: pre-line; }
.reasons li { display: grid; grid-template-columns: 20px 1fr; font-size: 13px; }
html:not(.live) button { display: none; }
@media screen {
  .live body { height: 100vh; display: grid; grid-template: auto 1fr / 248px 1fr; }
  .live body > header, .live section > header { grid-column: 1 / -1; }
  .live main, .live section { min-width: 0; min-height: 0; height: 100%; }
  .live section { display: grid; grid-template: auto 1fr / 1fr auto; }
  .live aside { width: min(340px, 27vw); }
  .live nav, .live .view, .live aside { overflow: auto; min-width: 0; min-height: 0; outline: none; }
  .live section:not(.shown), .live .view:not(.shown) { display: none; }
}
@media screen and (max-width: 860px) {
  .live body, .live section { display: block; height: auto; }
  .live nav { display: none; } .live aside { width: auto; border: 0; }
}
@media print {
  nav, button, .view:not(.shown) { display: none; } section + section { break-before: page; }
}
)css";

inline constexpr std::string_view kWalkthroughScript = R"js(
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const sections = all('section'), links = all('nav a');
const [previous, next] = all('body > header button');
let at = 0, wanted = null;

// The view that the reader last chose stays in front, at the steps that have it.
function showView(section) {
  const tabs = all('.tabs .tab', section), views = all('.view', section);
  const chosen = Math.max(tabs.findIndex(tab => tab.textContent === wanted), 0);
  tabs.forEach((tab, index) => tab.setAttribute('aria-pressed', index === chosen));
  views.forEach((view, index) => view.classList.toggle('shown', index === chosen));
  if (section === sections[at]) views[chosen].focus({preventScroll: true});
}

function show(index) {
  at = Math.min(Math.max(index, 0), sections.length - 1);
  sections.forEach((section, each) => section.classList.toggle('shown', each === at));
  links.forEach(link => link.removeAttribute('aria-current'));
  links[at].setAttribute('aria-current', 'step');
  links[at].scrollIntoView({block: 'nearest'});
  previous.disabled = at === 0;
  next.disabled = at === sections.length - 1;
  showView(sections[at]);
}

function go(index) {
  show(index);
  try { history.replaceState(null, '', '#' + sections[at].id); } catch { /* in a sandboxed frame */ }
}

function choose(tab) {
  if (tab) wanted = tab.textContent;
  showView(sections[at]);
}

function toggleZoom() {
  const actual = document.body.classList.toggle('actual');
  all('.zoom').forEach(button => button.setAttribute('aria-pressed', actual));
}

function followAddress() {
  const address = location.hash || all('main')[0].dataset.start;
  show(sections.findIndex(each => '#' + each.id === address));
}

addEventListener('hashchange', followAddress);
addEventListener('keydown', event => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const step = {ArrowLeft: at - 1, k: at - 1, ArrowRight: at + 1, j: at + 1, Home: 0, End: Infinity};
  if (event.key in step) go(step[event.key]);
  else if (/^[1-9]$/.test(event.key)) choose(all('.tabs .tab', sections[at])[event.key - 1]);
  else if (event.key === 'z') toggleZoom();
  else return;
  event.preventDefault();
});
previous.onclick = () => go(at - 1);
next.onclick = () => go(at + 1);
all('.tabs .tab').forEach(tab => tab.onclick = () => choose(tab));
all('.zoom').forEach(button => button.onclick = toggleZoom);
document.documentElement.classList.add('live');
sections.forEach(showView);
followAddress();
)js";

}  // namespace hloscope::views
