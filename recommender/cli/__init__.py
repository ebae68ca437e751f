"""The `recommender` command, one module per subcommand."""
