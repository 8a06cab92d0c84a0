"""What can be seen in a picture without a model: ink, letters, rules, figures and stamps."""
