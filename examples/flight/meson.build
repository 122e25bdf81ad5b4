examples += {}
