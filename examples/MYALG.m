function [score, pos, curve] = MYALG(N, MaxIter, lb, ub, dim, fobj)
% Each agent steps toward the best, and along the difference of two others. A step stands if it gains.
X = lb + rand(N, dim) .* (ub - lb);
costs = zeros(N, 1);
for i = 1:N
    costs(i) = fobj(X(i, :));
end
[score, best] = min(costs);
pos = X(best, :);
curve = repmat(score, 1, MaxIter);

for t = 2:MaxIter
    pull = t / MaxIter;
    trials = X + pull * rand(N, dim) .* (pos - X) + 0.6 * (X(randperm(N), :) - X(randperm(N), :));
    trials = min(max(trials, lb), ub);
    for i = 1:N
        cost = fobj(trials(i, :));
        if cost <= costs(i)
            X(i, :) = trials(i, :);
            costs(i) = cost;
        end
    end
    [score, best] = min(costs);
    pos = X(best, :);
    curve(t) = score;
end
end
