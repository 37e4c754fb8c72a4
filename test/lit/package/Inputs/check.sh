# check.sh PROGRAM OUTPUT: the project's program prints this, and both of its loops ran on an OpenCL device.
set -ex
rm -f stats.json
test "$(PCC_DEVICE=opencl PCC_STATS=stats.json "$1")" = "$2"
grep -E '"opencl": *2\b' stats.json
