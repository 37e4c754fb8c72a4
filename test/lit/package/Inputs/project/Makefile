# The same program, from a Makefile that knows nothing of pcc.
CPPFLAGS += -Iinclude '-DOFFSET=(1 + 2)' -MD
CXXFLAGS += -std=c++20

program: source/main.o source/fill.o source/sum.o
	$(CXX) $^ -o $@ $(LDLIBS)

-include source/*.d
