"""How close to a best known value counts as reaching it, beating it, or proving it optimal."""

REACHED = 1e-4
"""A run within this fraction of the best known value has reached it."""
BEATEN = 1e-9
"""A run must undercut the best known value by this fraction to beat it. Less is rounding."""
SOLVED = 1e-3
"""A problem is solved when a certified lower bound lies within this fraction of its best known value."""
NEAR_ZERO = 1e-8
"""A run this close to a best known value of 0 has reached it, as in the CEC competitions."""
