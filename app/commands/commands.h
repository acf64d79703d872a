#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// One function for each command. It prints its own diagnostics and returns the exit status.

namespace hloscope {

inline constexpr int kExitDone = 0;
inline constexpr int kExitBadInput = 1;
inline constexpr int kExitUsage = 2;

// Where a command finds its module.
struct InputArguments {
  std::string path;
  std::optional<std::string> module;  // a name, or a number from 1; without it, the first
  // The step to start from, for a command that goes on with our passes.
  std::optional<std::string> start;
};

// The flags that choose and steer the passes, as typed.
struct PassArguments {
  std::optional<std::string> passes;  // "a,b", or "none"
  std::string device = "h100";
  std::vector<std::string> fuel;            // "N" or "PASS=N"
  std::vector<std::string> vetoes, forces;  // "A,B" or "PASS=A,B"
  bool verify = false;
};

struct CheckArguments {
  std::vector<std::string> paths;
  std::optional<std::string> module, step;  // of a dump; without them, all
  bool json = false;
  bool strict = false;   // a warning fails too
  bool layouts = false;  // so do layouts that disagree
};
int checkCommand(const CheckArguments& arguments);

struct PrintArguments : InputArguments {
  std::string output;  // empty for stdout, here and below
  std::optional<std::string> step;
};
int printCommand(const PrintArguments& arguments);

struct OptArguments : InputArguments {
  PassArguments pipeline;
  std::string output;
  std::string report;
  std::string dumpTo;
  std::string channels;  // a file of the channel table, read if it exists and then written
  bool freeResultLayout = false;
  std::vector<std::string> executionThreads;
  bool verbose = false;
};
int optCommand(const OptArguments& arguments);

struct StepsArguments : InputArguments {
  PassArguments pipeline;
  bool json = false;
};
int stepsCommand(const StepsArguments& arguments);

struct ExplainArguments : InputArguments {
  PassArguments pipeline;
  std::vector<std::string> names;   // one or two, unless there is a line
  std::optional<std::string> line;  // "FILE:N"
  std::optional<std::string> step;
  bool json = false;
};
int explainCommand(const ExplainArguments& arguments);

struct DiffArguments : InputArguments {
  PassArguments pipeline;
  std::optional<std::string> otherPath;  // it or the step is given, or both
  std::optional<std::string> step;
  std::optional<std::string> failOn;
  bool json = false;
};
int diffCommand(const DiffArguments& arguments);

struct ExtractArguments : InputArguments {
  PassArguments pipeline;
  std::string name;
  std::optional<std::string> step;
  std::string output;
};
int extractCommand(const ExtractArguments& arguments);

struct OrderArguments : InputArguments {
  PassArguments pipeline;
  std::vector<std::string> names;       // none or two
  std::string ordering = "sequential";  // or dependency
  std::optional<std::string> step;
  bool json = false;
};
int orderCommand(const OrderArguments& arguments);

struct RunArguments : InputArguments {
  PassArguments pipeline;
  std::string target = "auto";  // auto, cuda, host, simt or interpreter
  std::string inputs, outputs;
  std::optional<int64_t> repeat;
  std::string runner;
  std::string cache = "warm";  // warm or cold
  std::optional<double> loopLimit;
  bool eachStep = false;
  bool progress = false;
  bool json = false, csv = false;
};
int runCommand(const RunArguments& arguments);

struct CompileArguments : InputArguments {
  PassArguments pipeline;
  std::string emit = "bundle";  // bundle, ptx or llvm
  std::string inputs;           // an .npz to pack into the bundle
  std::string output;
};
int compileCommand(const CompileArguments& arguments);

struct KernelsArguments : InputArguments {
  std::string profile;  // empty: one in or beside the dump
  std::string code;     // the instruction whose code to print
  std::string emit;     // ptx, llvm or llvm-unoptimized
  bool json = false;
};
int kernelsCommand(const KernelsArguments& arguments);

struct CaptureArguments {
  std::vector<std::string> command;
  std::string output;
  bool opens = true;
  bool fusionFrames = false;
};
// `show` opens a folder in the window, and returns the exit status.
int captureCommand(const CaptureArguments& arguments, int (*show)(const std::string& folder));

// A choice that is empty is the session file's, or else the usual one.
struct ExportArguments : InputArguments {
  std::string output;
  std::string view, side, color, labels, theme;
  std::string preset = "plain";
  std::optional<std::string> step;
  std::vector<std::string> focus;
  int radius = 2;
  bool onlyChanges = false, overlay = false, overview = false, noLegend = false;
  bool walkthrough = false;
  std::optional<double> scale;
  std::vector<std::string> notes;  // "NAME=TEXT"
  std::string caption, annotations;
};
int exportCommand(const ExportArguments& arguments);

struct WindowArguments {
  std::vector<std::string> paths;  // none: the start page, or for some flags the tour
  std::optional<std::string> module;
  std::optional<std::string> step;
  std::string screenshot;
  std::string tab, theme, compareWith, profile;
  std::vector<std::string> select;
  std::string size;  // "1280x800"
  std::string lesson;
  bool present = false;
};
int windowCommand(const WindowArguments& arguments);

// The hidden command `hloscope layout-worker`, which serves Graphviz layouts on stdin and stdout.
int layoutWorkerCommand();

}  // namespace hloscope
