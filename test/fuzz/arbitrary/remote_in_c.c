struct remote_place {
  unsigned* start;
  long offset;
};

unsigned* element_in_c(struct remote_place place) { return place.start + place.offset; }
