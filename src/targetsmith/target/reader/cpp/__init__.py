"""The subset of C++ that descriptions write in tests, transforms, predicates and conventions."""
