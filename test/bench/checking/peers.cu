#include "peers.cpp"
