"""Find and open inputs. kinds.py lists what can be opened."""
