"""A second reading of what is in doubt, by a vision-language model on a server of the user's."""
