"""The settings under which a program runs."""

from dataclasses import dataclass

OCLGRIND = (
    "OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable",  # it gives wrong answers for some of what its optimiser makes
    "OCLGRIND_LOCAL_MEM_SIZE=262144",  # it adds up the local arrays of entries whose names start alike
    "OCLGRIND_NUM_THREADS=1",
)
SIMULATORS = {"oclgrind": OCLGRIND, "races": (*OCLGRIND, "OCLGRIND_DATA_RACES=1", "OCLGRIND_CHECK_API=1")}


@dataclass(frozen=True)
class Setting:
    title: str  # under which its nests are counted, if they are
    words: tuple[str, ...]
    runs: int = 3  # the last has the largest sizes

    def __str__(self) -> str:
        return " ".join(self.words)


CHECKING = Setting("check", ("PCC_DEVICE=cpu", "PCC_CHECK=1"))


def settings_for(device: str, turn: int, variants: int) -> list[Setting]:
    """All the variants for the CPU, where they cost little. For another device, some, which differ with each `turn`."""
    if device == "cpu":
        more = ["PCC_CANDIDATE=0", "PCC_CANDIDATE=1", "PCC_CANDIDATE=2", "PCC_REPRODUCIBLE=1"]
        return [Setting("" if k else "cpu", ("PCC_DEVICE=cpu", word)) for k, word in enumerate(more)]
    name, common, runs, limit = device, SIMULATORS.get(device, ()), 3, "300K"
    if common:
        name, runs, limit = "opencl", 2, "12K"
    choices = [
        (f"PCC_DEVICE={name}", "PCC_CANDIDATE=0"),
        (f"PCC_DEVICE={name}", "PCC_CANDIDATE=1"),
        (f"PCC_DEVICE={name}", "PCC_CANDIDATE=0", f"PCC_MEMORY_LIMIT={limit}"),
        (f"PCC_DEVICE={name}", "PCC_CANDIDATE=2", "PCC_REPRODUCIBLE=1"),
        (f"PCC_DEVICE=cpu,{name}", "PCC_CANDIDATE=0"),
        (f"PCC_DEVICE={name}", "PCC_CANDIDATE=0", "PCC_SPECIALIZE=always"),
    ]
    picked = [choices[(turn + k) % len(choices)] for k in range(variants)]
    return [Setting(device if k == 0 else "", (*common, *words), runs) for k, words in enumerate(picked)]
