function x = metabench_sample(count, varargin)
  % Stands in for `initialization(count, dim, ub, lb)`, with `problem.sample`.
  fwrite(3, [2, 1, 1, double(count)], 'double');
  fflush(3);
  shape = fread(4, 2, 'double')';
  x = reshape(fread(4, max(prod(shape), 1), 'double'), shape);
end
