# What Doxygen reads in place of a file.
case $1 in
*/README.md) # an \example for each program that the index links to
  sed -nE 's|.*\]\((.*\.cpp)\).*|/** \\example \1 */|p' "$1" ;;
*/buffer.hpp) # the accessors are public, although the class that holds them is not
  sed -E 's/^namespace detail \{$//; s|^\} // namespace detail$||; /^template .* (elements|access);$/d
          s/detail::elements/elements/; s/^protected:/private:/' "$1" ;;
*) # a namespace needs a comment for its functions to be listed
  sed -E 's|^namespace (pcc\|mpi) \{|/** The names in \1. */ &|' "$1" ;;
esac
