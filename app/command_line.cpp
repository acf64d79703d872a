#include "app/command_line.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>

#include "app/commands/commands.h"
#include "app/commands/doctor.h"
#include "app/commands/metrics.h"
#include "app/self_description.h"
#include "core/text/suggestion.h"
#include "passes/pipeline.h"

namespace hloscope {
namespace {

CLI::Validator atLeast(int64_t minimum) {
  return {[minimum](const std::string& text) {
            int64_t value = 0;
            const char* end = text.data() + text.size();
            const auto parsed = std::from_chars(text.data(), end, value);
            if (parsed.ec == std::errc() && parsed.ptr == end && value >= minimum)
              return std::string();
            return fmt::format("'{}' is not a whole number of {} or more", text, minimum);
          },
          ""};
}

template <typename Parse>
CLI::Validator parsedBy(Parse parse) {
  return {[parse](const std::string& text) {
            const auto parsed = parse(text);
            return parsed ? std::string() : parsed.error().message;
          },
          ""};
}

void addChoice(CLI::App& command, const std::string& flag, std::string& value,
               const std::vector<std::string>& choices, const std::string& help) {
  command
      .add_option(flag, value, value.empty() ? help : fmt::format("{}; default: {}", help, value))
      ->check(CLI::IsMember(choices).description(""))
      ->type_name(fmt::format("{}", fmt::join(choices, "|")));
}

CLI::Option* addModule(CLI::App& command, std::optional<std::string>& module) {
  return command
      .add_option("--module", module,
                  "One of several modules: its name, its id in a dump, or its number from 1; "
                  "default: the first, or a dump's largest")
      ->type_name("NAME|N");
}

void addInput(CLI::App& command, InputArguments& input) {
  command
      .add_option(
          "PATH", input.path,
          "An HLO file, a session, an XLA dump or an archive of one, or - for standard input")
      ->required()
      ->type_name("");
  addModule(command, input.module);
}

CLI::Option* addOutput(CLI::App& command, std::string& output, const std::string& help) {
  return command.add_option("-o,--output", output, help)->type_name("OUT");
}

CLI::Option* addStep(CLI::App& command, std::optional<std::string>& step) {
  return command
      .add_option("--step", step,
                  "A step of the pipeline or of a dump: its number, its pass, or 'last'")
      ->type_name("N|PASS");
}

// For a command that goes on with our passes.
void addStart(CLI::App& command, InputArguments& input) {
  addStep(command, input.start)
      ->description(
          "Start from this step of a dump or of the default pipeline: its number, its pass, "
          "'input' or 'last'");
}

void addPassFlags(CLI::App& command, PassArguments& pipeline) {
  // Bound directly, an empty list would be taken for no list, and so for the whole pipeline.
  command
      .add_option_function<std::string>(
          "--passes", [&pipeline](const std::string& list) { pipeline.passes = list; },
          "The passes to run, each once, or 'none'; default: the whole pipeline")
      ->type_name("A,B");
  command
      .add_option("--device", pipeline.device,
                  "The GPU to optimise for: a name such as a100, or a description; default: h100")
      ->type_name("NAME|SPEC");
  const CLI::Validator isFuel(
      [](const std::string& text) { return atLeast(0)(text.substr(text.find('=') + 1)); }, "");
  command.add_option("--fuel", pipeline.fuel, "Allow only N rewrites, in all or in one pass")
      ->allow_extra_args(false)
      ->check(isFuel)
      ->type_name("[PASS=]N");
  for (CLI::Option* flag :
       {command.add_option("--veto", pipeline.vetoes, "Keep two instructions out of one kernel"),
        command.add_option("--force", pipeline.forces, "Fuse two instructions, if that is legal")})
    flag->allow_extra_args(false)
        ->check(
            parsedBy([](const std::string& pair) { return parseOverride(Override::Veto, pair); }))
        ->type_name("[PASS=]A,B");
  command.add_flag("--verify", pipeline.verify,
                   "Evaluate after each pass, and find the rewrite that changes the results");
}

// For a command that runs passes only to reach a step.
void addStepAndPassFlags(CLI::App& command, std::optional<std::string>& step,
                         PassArguments& pipeline) {
  CLI::Option* stepFlag = addStep(command, step);
  addPassFlags(command, pipeline);
  for (const char* flag : {"--passes", "--fuel", "--veto", "--force", "--verify"})
    command.get_option(flag)->needs(stepFlag);
}

// Wrong usage that no single flag shows.
void require(CLI::App& command, const std::function<bool()>& holds, const std::string& message) {
  command.final_callback([holds, message] {
    if (!holds()) throw CLI::ValidationError(message);
  });
}

void addFlags(CLI::App& command, CheckArguments& arguments) {
  command
      .add_option("PATH", arguments.paths,
                  "HLO files, sessions, XLA dumps, or - for standard input")
      ->required()
      ->type_name("");
  addModule(command, arguments.module)->description("Only this module: its name, id or number");
  addStep(command, arguments.step)->description("Only this step; default for a dump: all");
  command.add_flag("--json", arguments.json, "Print one line of JSON for each file");
  command.add_flag("--strict", arguments.strict,
                   "Fail on warnings too, such as those of an ill-typed module");
  command.add_flag("--layouts", arguments.layouts, "Fail on layouts that disagree");
}

void addFlags(CLI::App& command, PrintArguments& arguments) {
  addInput(command, arguments);
  addOutput(command, arguments.output, "Write here and not to standard output");
  addStep(command, arguments.step);
}

void addFlags(CLI::App& command, OptArguments& arguments) {
  addInput(command, arguments);
  addStart(command, arguments);
  addPassFlags(command, arguments.pipeline);
  addOutput(command, arguments.output, "Write here and not to standard output");
  command.add_option("--report", arguments.report, "Write every decision as JSON")
      ->type_name("R.json");
  command
      .add_option("--dump-to", arguments.dumpTo, "Write the module after each pass that changed it")
      ->type_name("DIR");
  command
      .add_option("--execution-thread", arguments.executionThreads,
                  "Keep multi-output fusion to this thread's computations; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_flag("--free-result-layout", arguments.freeResultLayout,
                   "Let layout assignment choose the result's layout");
  command
      .add_option("--channels", arguments.channels,
                  "The layouts of send and recv channels, carried from module to module")
      ->type_name("FILE");
  command.add_flag("-v,--verbose", arguments.verbose,
                   "Log each fold, each sinking and the layout constraints");
  require(
      command, [&] { return arguments.report != "-" || arguments.output != "-"; },
      "--report and -o cannot both be standard output");
}

void addFlags(CLI::App& command, StepsArguments& arguments) {
  addInput(command, arguments);
  addStart(command, arguments);
  command.get_option("--module")->description("Only this module: its name, id or number");
  addPassFlags(command, arguments.pipeline);
  command.add_flag("--json", arguments.json, "Print JSON");
}

void addFlags(CLI::App& command, ExplainArguments& arguments) {
  addInput(command, arguments);
  command
      .add_option("NAMES", arguments.names,
                  "One instruction: where it comes from. Two: why they are fused, or are not")
      ->type_name("");
  const CLI::Validator isLine(
      [](const std::string& text) {
        const size_t colon = text.rfind(':');
        return colon == text.npos || colon == 0 ? fmt::format("'{}' is not FILE:N", text)
                                                : atLeast(1)(text.substr(colon + 1));
      },
      "");
  command.add_option("--line", arguments.line, "What was made from this line of the source")
      ->check(isLine)
      ->type_name("FILE:N");
  addStep(command, arguments.step)
      ->description("The step to look names up in; default: the last that has them");
  addPassFlags(command, arguments.pipeline);
  command.add_flag("--json", arguments.json, "Print JSON");
  require(
      command,
      [&] {
        return arguments.names.empty() == arguments.line.has_value() && arguments.names.size() <= 2;
      },
      "give one instruction, two instructions, or --line FILE:N");
}

void addFlags(CLI::App& command, DiffArguments& arguments) {
  addInput(command, arguments);
  command
      .add_option("OTHER", arguments.otherPath,
                  "The module or dump after; without it, --step is compared with the step before")
      ->type_name("");
  addStepAndPassFlags(command, arguments.step, arguments.pipeline);
  command
      .add_option("--fail-on", arguments.failOn,
                  "Fail if one of these grows: instructions, kernels, launches, copies, products, "
                  "traffic, peak, memory, time, "
                  "each perhaps with an allowance such as =2 or =5%; or on 'any' change")
      ->check(parsedBy(parseLimits))
      ->type_name("METRICS");
  command.add_flag("--json", arguments.json, "Print JSON");
  require(
      command, [&] { return arguments.otherPath || arguments.step; },
      "give two modules, or one and --step");
}

void addFlags(CLI::App& command, ExtractArguments& arguments) {
  addInput(command, arguments);
  command.add_option("NAME", arguments.name, "An instruction or a fusion")
      ->required()
      ->type_name("");
  addOutput(command, arguments.output, "Write here and not to standard output");
  addStepAndPassFlags(command, arguments.step, arguments.pipeline);
}

void addFlags(CLI::App& command, OrderArguments& arguments) {
  addInput(command, arguments);
  command
      .add_option("NAMES", arguments.names,
                  "Two instructions: which runs first, and whether they may share memory")
      ->type_name("");
  addChoice(command, "--ordering", arguments.ordering, {"sequential", "dependency"},
            "The listed order, or what holds in every order");
  addStepAndPassFlags(command, arguments.step, arguments.pipeline);
  command.add_flag("--json", arguments.json, "Print JSON");
  require(
      command, [&] { return arguments.names.empty() || arguments.names.size() == 2; },
      "give two instructions, or none");
}

void addRunner(CLI::App& command, std::string& runner) {
  command.add_option("--runner", runner, "A command that starts hloscope-runner on a GPU machine")
      ->type_name("CMD");
}

void addFlags(CLI::App& command, DoctorArguments& arguments) {
  addRunner(command, arguments.runner);
  command.add_flag("--json", arguments.json, "Print JSON");
}

void addFlags(CLI::App& command, RunArguments& arguments) {
  addInput(command, arguments);
  addStart(command, arguments);
  addChoice(command, "--target", arguments.target, {"auto", "cuda", "host", "simt", "interpreter"},
            "Where to run");
  addPassFlags(command, arguments.pipeline);
  command
      .add_option("--inputs", arguments.inputs,
                  "The arrays arg0, arg1, ...; default: seeded random values")
      ->type_name("IN.npz");
  command.add_option("--outputs", arguments.outputs, "Write the results as out0, out1, ...")
      ->type_name("OUT.npz");
  command.add_option("--repeat", arguments.repeat, "How many timed runs to make")
      ->check(atLeast(1))
      ->type_name("N");
  addRunner(command, arguments.runner);
  addChoice(command, "--cache", arguments.cache, {"warm", "cold"},
            "cold flushes the cache before each kernel");
  command.add_option("--loop-limit", arguments.loopLimit, "Give up on a loop after so long (60)")
      ->check(CLI::PositiveNumber)
      ->type_name("SECONDS");
  command.add_flag("--each-step", arguments.eachStep,
                   "Time the module after every pass that changes it");
  command.add_flag("--progress", arguments.progress,
                   "Print lines of 'progress: SHARE STAGE' to standard error");
  CLI::Option* json = command.add_flag("--json", arguments.json, "Print JSON");
  command.add_flag("--csv", arguments.csv, "Print CSV")->excludes(json);
}

void addFlags(CLI::App& command, CompileArguments& arguments) {
  addInput(command, arguments);
  addStart(command, arguments);
  addPassFlags(command, arguments.pipeline);
  addChoice(command, "--emit", arguments.emit, {"bundle", "ptx", "llvm"}, "What to write");
  command.add_option("--inputs", arguments.inputs, "Arrays to pack into the bundle")
      ->type_name("IN.npz");
  addOutput(command, arguments.output, "The bundle, or a folder for one file per kernel")
      ->required();
}

void addFlags(CLI::App& command, KernelsArguments& arguments) {
  addInput(command, arguments);
  command.get_option("PATH")->description("An XLA dump, or an archive of one");
  CLI::Option* profile =
      command
          .add_option("--profile", arguments.profile,
                      "A trace of jax.profiler, or its folder; default: one in or beside the dump")
          ->type_name("TRACE");
  CLI::Option* json = command.add_flag("--json", arguments.json, "Print JSON");
  CLI::Option* code =
      command.add_option("--code", arguments.code, "Print XLA's code for this instruction")
          ->type_name("NAME")
          ->excludes(json)
          ->excludes(profile);
  command.add_option("--emit", arguments.emit, "Which code; default: ptx, or for a CPU llvm")
      ->check(CLI::IsMember({"ptx", "llvm", "llvm-unoptimized"}).description(""))
      ->type_name("ptx|llvm|llvm-unoptimized")
      ->needs(code);
}

void addFlags(CLI::App& command, CaptureArguments& arguments) {
  addOutput(command, arguments.output, "The folder for the dump; default: a new one, here")
      ->type_name("DIR");
  command.add_flag("--fusion-frames", arguments.fusionFrames,
                   "Also record why multi-output fusion refused; slow for a large module");
  command.add_flag_callback(
      "--no-window", [&] { arguments.opens = false; }, "Only say where the dump is");
  command.add_option("COMMAND")
      ->description("After --, the program and its arguments")
      ->expected(0, -1)
      ->type_name("");
  require(
      command, [&] { return !arguments.command.empty() && command.count("COMMAND") == 0; },
      "give the program after --, as in: hloscope capture -- python train.py");
}

void addPictureFlags(CLI::App& command, ExportArguments& arguments) {
  addChoice(command, "--preset", arguments.preset, {"plain", "slide", "column", "wide", "dark"},
            "The page: as on screen, 16:9, one or two columns of a paper, or dark");
  addChoice(command, "--theme", arguments.theme, {"light", "dark"},
            "The paper; default: the preset's");
  addChoice(command, "--labels", arguments.labels, {"full", "brief", "names"},
            "How much a box says; default: as much as the preset has room for");
  command.add_flag("--no-legend", arguments.noLegend, "Leave out a graph's legend");
  const CLI::Validator isScale(
      [](const std::string& text) {
        const double scale = std::strtod(text.c_str(), nullptr);
        return scale > 0 && std::isfinite(scale)
                   ? ""
                   : fmt::format("'{}' is not a number above 0", text);
      },
      "");
  command
      .add_option("--scale", arguments.scale,
                  "A PNG's pixels for each 96th of an inch; default: the preset's")
      ->check(isScale)
      ->type_name("X");
  command.add_option("--caption", arguments.caption, "A headline")->type_name("TEXT");
  const CLI::Validator isNote(
      [](const std::string& text) {
        return text.find('=') == std::string::npos ? "write it as NAME=TEXT" : "";
      },
      "");
  command.add_option("--note", arguments.notes, "A note on an instruction; may be repeated")
      ->allow_extra_args(false)
      ->check(isNote)
      ->type_name("NAME=TEXT");
  command
      .add_option("--annotations", arguments.annotations,
                  "Notes, highlights, arrows and boxes, as JSON")
      ->type_name("FILE");
}

void addFlags(CLI::App& command, ExportArguments& arguments) {
  addInput(command, arguments);
  addOutput(command, arguments.output,
            "The picture: OUT.svg, .png, .pdf or .dot; or the walkthrough OUT.html")
      ->required();
  command.add_flag("--walkthrough", arguments.walkthrough, "Write a PDF with a page for each step");
  addChoice(command, "--view", arguments.view,
            {"graph", "diff", "text", "fusions", "layouts", "schedule", "lifetimes", "peak",
             "timings", "roofline", "thunks", "xla-memory", "xla-buffers", "xla-options"},
            "What to draw; default: graph, or a session file's view");
  addStep(command, arguments.step);
  addChoice(command, "--side", arguments.side, {"before", "after", "both"},
            "Which side of the step; default: the view's");
  CLI::Option* focus =
      command.add_option("--focus", arguments.focus, "Draw only these instructions' neighbourhood")
          ->allow_extra_args(false)
          ->delimiter(',')
          ->type_name("NAME[,NAME]");
  command.add_option("--radius", arguments.radius, "The neighbourhood's size in edges; default: 2")
      ->check(atLeast(0))
      ->needs(focus)
      ->type_name("N");
  addChoice(command, "--color", arguments.color, {"op", "fusion", "layout", "bytes", "time"},
            "What a graph's boxes are coloured by; default: op");
  command
      .add_flag("--only-changes", arguments.onlyChanges,
                "Draw only what changed, and its neighbours")
      ->excludes(focus);
  command.add_flag("--overlay", arguments.overlay, "Draw a diff as one graph, not two");
  command.add_flag("--overview", arguments.overview, "Draw a large graph as groups");
  addPictureFlags(command, arguments);
}

std::vector<const CLI::Option*> addWindowFlags(CLI::App& app, WindowArguments& arguments) {
  const auto add = [&](const char* flag, auto& value, const char* type, const char* help) {
    return app.add_option(flag, value, help)->type_name(type)->allow_extra_args(false);
  };
  return {app.add_option("PATH", arguments.paths,
                         "HLO files, sessions or XLA dumps to open, a window each")
              ->type_name(""),
          addModule(app, arguments.module),
          addStep(app, arguments.step),
          add("--tab", arguments.tab, "NAME", "The tab to show, such as fusions; or 'start'"),
          add("--select", arguments.select, "A,B", "Instructions to select")->delimiter(','),
          add("--compare-with", arguments.compareWith, "PATH|STEP",
              "Another input to show as after, or another step to show as before"),
          add("--profile", arguments.profile, "TRACE", "Import a trace of jax.profiler"),
          add("--theme", arguments.theme, "light|dark|system", "Default: as last chosen")
              ->check(CLI::IsMember({"light", "dark", "system"}).description("")),
          add("--lesson", arguments.lesson, "NAME|N",
              "Open a bundled lesson, such as 1 or why-fusion-pays"),
          app.add_flag("--present", arguments.present, "Fill the screen, with large type"),
          add("--size", arguments.size, "WxH", "The window's size, such as 1280x800"),
          add("--screenshot", arguments.screenshot, "OUT.png",
              "Save the window once it is drawn, and quit")};
}

int captureAndShow(const CaptureArguments& arguments) {
  return captureCommand(
      arguments, [](const std::string& folder) { return windowCommand({.paths = {folder}}); });
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "hloscope " HLOSCOPE_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Without a command, hloscope opens its window.\n"
        "Exit status: 0 done, 1 bad input or a failed check, 2 wrong usage.");
    add("check", "Parse and verify modules", checkCommand);
    add("print", "Print a module as HLO text that XLA reads back", printCommand);
    add("opt", "Run passes on a module and print the result", optCommand);
    add("steps", "List what each pass does to a module", stepsCommand);
    add("explain", "Say where an instruction comes from, or why two are not fused", explainCommand);
    add("diff", "Compare two modules, or a step with the one before", diffCommand);
    add("extract", "Make one instruction or fusion a module that runs", extractCommand);
    add("order", "Show what runs before what, and what may share memory", orderCommand);
    add("run", "Compile a module, run it and time each kernel", runCommand);
    add("compile", "Write a module's GPU kernels", compileCommand);
    add("kernels", "List XLA's own kernels in a dump, with its memory and times", kernelsCommand);
    capture_ =
        add("capture", "Run a program with XLA's dump flags, then open the dump", captureAndShow);
    add("export", "Draw a view as a picture, or every step as a walkthrough", exportCommand);
    add("doctor", "Say which targets work here, and what would enable the others", doctorCommand);
    actions_[app_.add_subcommand("man-page")->group("")] = [this] {
      fmt::print("{}", manPage(app_, HLOSCOPE_VERSION));
      return kExitDone;
    };
    actions_[app_.add_subcommand("layout-worker")->group("")] = layoutWorkerCommand;
    windowFlags_ = addWindowFlags(app_, window_);
  }

  int run(int argc, char** argv) {
    // The words that a shell wants completed are no command line yet, so they are not parsed.
    if (argc > 1 && std::string_view(argv[1]) == "complete") {
      for (const std::string& word :
           completions(app_, std::vector<std::string>(argv + 2, argv + argc)))
        fmt::print("{}\n", word);
      return kExitDone;
    }
    try {
      if (argc > 1) refuseMisspeltCommand(argv[1]);
      app_.parse(takeCapturedCommand(argc, argv), argv);
      refuseWindowFlagsWithCommand();
    } catch (const CLI::Success& helpOrVersion) {
      return app_.exit(helpOrVersion);
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      fmt::print(stderr, "hloscope: error: {}\nSee 'hloscope {}--help'.\n", error.what(),
                 chosen.empty() ? "" : chosen[0]->get_name() + " ");
      return kExitUsage;
    }
    const auto chosen = app_.get_subcommands();
    return chosen.empty() ? windowCommand(window_) : actions_.at(chosen[0])();
  }

 private:
  template <typename Arguments>
  std::shared_ptr<Arguments> add(const char* name, const char* help,
                                 int (*action)(const Arguments&)) {
    CLI::App* command = app_.add_subcommand(name, help)->footer("");
    auto arguments = std::make_shared<Arguments>();
    addFlags(*command, *arguments);
    actions_[command] = [action, arguments] { return action(*arguments); };
    names_.emplace_back(name);
    return arguments;
  }

  // The program's words must reach it as they are, and CLI11 would take some for lists or
  // commands. Returns how many words are ours.
  int takeCapturedCommand(int argc, char** argv) {
    if (argc < 2 || std::string_view(argv[1]) != "capture") return argc;
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes != argv + argc) capture_->command.assign(dashes + 1, argv + argc);
    return static_cast<int>(dashes - argv);
  }

  // Otherwise `hloscope chek x.hlo` would open a window to say that there is no file "chek".
  void refuseMisspeltCommand(const std::string& word) const {
    std::error_code unreadable;
    if (word.starts_with('-') || word.find_first_of("./") != word.npos ||
        std::filesystem::exists(word, unreadable) ||
        std::ranges::any_of(actions_,
                            [&](const auto& entry) { return entry.first->get_name() == word; }))
      return;
    throw CLI::ValidationError(
        fmt::format("'{}' is neither a command nor a file{}", word, didYouMean(word, names_)));
  }

  void refuseWindowFlagsWithCommand() const {
    if (app_.get_subcommands().empty()) return;
    for (const CLI::Option* flag : windowFlags_)
      if (flag->count() > 0) throw CLI::ValidationError("the command must be the first argument");
  }

  CLI::App app_{"Step through compiler passes on XLA HLO, and time the kernels.", "hloscope"};
  std::map<const CLI::App*, std::function<int()>> actions_;
  std::vector<std::string_view> names_;
  std::shared_ptr<CaptureArguments> capture_;
  WindowArguments window_;
  std::vector<const CLI::Option*> windowFlags_;
};

}  // namespace

int runCommandLine(int argc, char** argv) { return CommandLine().run(argc, argv); }

}  // namespace hloscope
