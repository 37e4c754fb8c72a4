static const double table[] = {1.5, 2.5};

double pressure(int phase) { return table[phase]; }
