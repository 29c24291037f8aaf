function metabench_serve(nothing)
  % Make the calls that octave_process.py sends, until it closes the pipe.
  %
  % The pipes move from standard output and input to files 3 and 4, out of the way of what the user's code
  % prints or reads. Every message is doubles: a kind, rows, columns, and then that many numbers.
  dup2(stdout, fopen(nothing, 'wb'));
  dup2(stdin, fopen(nothing, 'rb'));
  dup2(stderr, stdout);
  empty = fopen(nothing, 'rb');
  dup2(empty, stdin);
  fclose(empty);
  crash_dumps_octave_core(false);
  missing_function_hook('');  % it would advise packages, which we do not load
  [home, first_path] = deal(pwd(), path());

  while true
    count = fread(4, 1, 'double');
    if isempty(count)
      return
    end
    folder = fread(4, [1, count], 'uint8=>char');
    call = fread(4, [1, fread(4, 1, 'double')], 'uint8=>char');
    seed = fread(4, 4, 'double');
    warning('off', 'all');
    cd(folder);
    rand('state', [seed; 1]);
    randn('state', [seed; 2]);
    rande('state', [seed; 3]);
    randg('state', [seed; 4]);
    randp('state', [seed; 5]);
    failure = attempt(call);

    fflush(stdout);
    fclose_others();
    cd(home);
    if ~strcmp(path(), first_path)
      path(first_path);
    end
    clear -global
    clear -functions
    evalin('base', 'clear -variables');
    fwrite(3, [0, 1, numel(failure), double(failure)], 'double');
    fflush(3);
  end
end

function failure = attempt(call)
  failure = '';
  try
    eval(call);
  catch problem
    frames = arrayfun(@(frame) {frame.file, frame.line}, problem.stack, 'UniformOutput', false);
    failure = jsonencode({problem.identifier, problem.message, frames});
  end
end

function fclose_others()
  for file = fopen('all')(:)'
    if file > 4
      fclose(file);
    end
  end
end
