"""Score the product on the validation pages and on other sets, and measure what each heuristic gains."""
