"""Online learners behind one contract."""
