"""Reading printed tables, the rules that their figures must keep, and the verdicts."""
