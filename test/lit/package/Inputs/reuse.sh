# reuse.sh BUILD COMMAND...: a compiler launcher that spares a second build of pcc. For one of pcc's own objects, it only
# finds the source's headers, and then takes the object from BUILD.
set -e
build=$1
shift
for word; do
  if [[ $previous == -o ]]; then object=$word; fi
  previous=$word
done
built=$build/${object#_deps/pcc-build/}
[[ $object == _deps/* && -f $built ]] || exec "$@"
if [[ $object == *.o ]]; then "$@" -M; fi
cp "$built" "$object"
