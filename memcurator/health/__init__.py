"""What is wrong with stored memory. Each kind of finding has a module, and none of them writes."""
