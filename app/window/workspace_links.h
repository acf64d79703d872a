#pragma once

namespace hloscope {

class Session;
class Workspace;
namespace views {
class Inspector;
}

// Lets the links and commands of the inspector and the tabs act on the session and on each other.
void linkPanes(Session& session, Workspace& workspace, views::Inspector& inspector);

}  // namespace hloscope
