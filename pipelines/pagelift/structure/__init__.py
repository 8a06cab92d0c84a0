"""Pure geometry and text: from lines, rules and regions to blocks in reading order."""
