# Compiling shows that make has the right compiler. The page links these files by other commands.
main.o: main.cpp
