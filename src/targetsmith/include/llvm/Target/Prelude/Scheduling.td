// LLVM's scheduling models. They are accepted and not read: costs are declared with Cycles.

class FuncUnit;
class Bypass;
class InstrItinClass;
def NoItinerary : InstrItinClass;

class InstrStage<int cycles, list<FuncUnit> units, int timeinc = -1> {
  list<FuncUnit> Units = units;
  int Cycles = cycles;
  int TimeInc = timeinc;
}

class InstrItinData<InstrItinClass Class, list<InstrStage> stages, list<int> operandcycles = [],
                    list<Bypass> bypasses = [], int uops = 1> {
  InstrItinClass TheClass = Class;
  list<InstrStage> Stages = stages;
  list<Bypass> Bypasses = bypasses;
  list<int> OperandCycles = operandcycles;
  int NumMicroOps = uops;
}

class ProcessorItineraries<list<FuncUnit> fu, list<Bypass> bp, list<InstrItinData> iid> {
  list<FuncUnit> FU = fu;
  list<Bypass> BP = bp;
  list<InstrItinData> IID = iid;
}
def NoItineraries : ProcessorItineraries<[], [], []>;

class SchedMachineModel {
  ProcessorItineraries Itineraries = NoItineraries;
  list<Predicate> UnsupportedFeatures = [];
  int HighLatency = -1;
  int IssueWidth = -1;
  int LoadLatency = -1;
  int MicroOpBufferSize = -1;
  int MispredictPenalty = -1;
  bit CompleteModel = true;
  bit PostRAScheduler = false;
}
def NoSchedModel : SchedMachineModel;

class SchedReadWrite;
class SchedRead : SchedReadWrite;
class SchedWrite : SchedReadWrite;
class Sched<list<SchedReadWrite> schedrw> { list<SchedReadWrite> SchedRW = schedrw; }

class ProcResourceKind;
class ProcResource<int num> : ProcResourceKind {
  SchedMachineModel SchedModel = ?;
  int NumUnits = num;
  int BufferSize = -1;
}

class WriteRes<SchedWrite write, list<ProcResourceKind> resources> {
  SchedMachineModel SchedModel = ?;
  SchedWrite WriteType = write;
  list<ProcResourceKind> ProcResources = resources;
  list<int> ReleaseAtCycles = [];
  int Latency = 1;
  int NumMicroOps = 1;
  bit Unsupported = false;
}

class ReadAdvance<SchedRead read, int cycles, list<SchedWrite> writes = []> {
  SchedMachineModel SchedModel = ?;
  SchedRead ReadType = read;
  list<SchedWrite> ValidWrites = writes;
  int Cycles = cycles;
}
