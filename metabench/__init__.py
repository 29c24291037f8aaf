"""An experiment runner for metaheuristic clustering."""
