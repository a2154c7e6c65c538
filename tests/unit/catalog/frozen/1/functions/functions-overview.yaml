function_categories:
  read_only:
    functions:
      - {name: net, description: Without tax., input: amount numeric, output: numeric}
