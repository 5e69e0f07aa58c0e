defmodule FixloopProbe.Listener do
  @moduledoc "Records ExUnit's events, in the process that sends them."

  alias FixloopProbe.{Environment, Failure, Hook, Journal}

  @compile {:no_warn_undefined, [FixloopProbe.Cover, Mix.Project, Mix.Task]}

  @own_tags ~w(async case describe describe_line doctest doctest_data doctest_line file line
               module registered test test_group test_pid test_type)a

  @spec start(%{atom => binary | boolean}) :: :ok
  def start(settings) do
    Journal.open()
    :persistent_term.put(__MODULE__, settings)
    Hook.before(ExUnit.EventManager, :notify, {__MODULE__, :notify})
    if settings.name != "", do: Hook.before(ExUnit.Filters, :eval, {__MODULE__, :filter})
    if settings.cover, do: Hook.before(Mix.Tasks.App.Start, :run, {FixloopProbe.Cover, :start})

    if settings.listing do
      Hook.before(Mix.Tasks.Test, :require_test_helper, {__MODULE__, :skip_helper})
      Hook.before(Mix.Compilers.Test, :require_and_run, {__MODULE__, :list})
    else
      Hook.before(Mix.Tasks.Test, :run, {__MODULE__, :task})
    end

    Journal.add(:boot, %{
      dir: File.cwd!(),
      args: Enum.map(:init.get_plain_arguments(), &Environment.bytes/1),
      environ: if(settings.script, do: Environment.entries())
    })

    System.at_exit(&Journal.add(:exit, %{failed: &1 != 0, status: &1}))
  rescue
    error -> Journal.add(:unsupported, %{text: Exception.message(error)})
  end

  @doc "Records the arguments of the test task, with those that an alias gave it."
  @spec task(list) :: list
  def task([task_args] = args) do
    Journal.add(:task, %{args: task_args})
    withdraw()
    args
  end

  @doc "Keeps a listing from running the project's helper, and so its callbacks after the suite."
  @spec skip_helper(list) :: list
  def skip_helper([shell, _folder]), do: [shell, Path.join(__DIR__, "listing")]

  @doc "Excludes the tests whose names lack the wanted text."
  @spec filter(list) :: list
  def filter([_include, _exclude, tags, tests] = args) do
    wanted? = String.contains?(to_string(tags[:test]), :persistent_term.get(__MODULE__).name)
    if wanted?, do: args, else: [[], [:test], tags, tests]
  end

  @doc "Records the test files that Mix chose, and leaves it none to run."
  @spec list(list) :: list
  def list([files | rest]) do
    Journal.add(:files, %{files: Enum.map(files, &Path.expand/1)})
    [[] | rest]
  end

  @spec notify(list) :: list
  def notify([_manager, event] = args) do
    record(event)
    args
  catch
    kind, reason ->
      Journal.add(:unsupported, %{text: Exception.format_banner(kind, reason)})
      args
  end

  @spec record(term) :: term
  defp record({:suite_started, opts}) do
    withdraw()
    mix? = mix?()

    Journal.add(:suite, %{
      dir: File.cwd!(),
      status: opts[:exit_status],
      seed: to_string(opts[:seed]),
      umbrella: mix? and Mix.Task.recursing?(),
      app: if(mix?, do: Mix.Project.config()[:app]),
      deps: if(mix?, do: Mix.Project.deps_paths())
    })
  end

  defp record({:suite_finished, _times}) do
    if :persistent_term.get(__MODULE__).cover, do: FixloopProbe.Cover.record()
    Journal.add(:suite_end, %{checked: checked?()})
    Environment.restore()
  end

  defp record({:test_started, test}), do: Journal.add(:test, %{test: identify(test)})

  defp record({:test_finished, test}) do
    tags = for {key, tag} <- Map.drop(test.tags, @own_tags), into: %{}, do: {key, text(tag)}
    fields = %{test: identify(test), microseconds: test.time, tags: tags}
    Journal.add(:test_end, Map.merge(fields, state(test)))
  end

  defp record({:module_finished, %{state: {:failed, failures}} = module}) do
    parameters = Map.take(module, [:parameters])

    Journal.add(:module_failed, %{
      test: %{module: inspect(module.name), file: module.file},
      tests:
        for(test <- module.name.__ex_unit__().tests, do: identify(Map.merge(test, parameters))),
      failures: Enum.map(failures, &Failure.describe/1)
    })
  end

  defp record(:max_failures_reached), do: Journal.add(:bailed, %{})
  defp record(_event), do: :ok

  @spec withdraw() :: :ok
  defp withdraw do
    %{option: option, script: script?} = :persistent_term.get(__MODULE__)
    Environment.withdraw(option, script?)
  end

  @spec mix?() :: boolean
  defp mix?, do: Process.whereis(Mix.ProjectStack) != nil and Mix.Project.get() != nil

  # Says whether code of the project's is still to run, which may fail the command.
  @spec checked?() :: boolean
  defp checked? do
    owners = for hook <- :elixir_config.get(:at_exit), do: Function.info(hook)[:module]
    steps = if mix?(), do: List.wrap(Mix.Project.config()[:aliases][:test]), else: []
    last = List.last(steps, "test")

    Application.get_env(:ex_unit, :after_suite, []) != [] or
      Enum.any?(owners, &(&1 not in [__MODULE__, Mix.Tasks.Test])) or
      not (is_binary(last) and List.first(String.split(last)) == "test")
  end

  @spec identify(map) :: map
  defp identify(test) do
    parameters = Map.get(test, :parameters) || %{}

    %{
      module: inspect(test.module),
      name: Atom.to_string(test.name),
      parameters:
        if(parameters != %{}, do: inspect(parameters, custom_options: [sort_maps: true])),
      file: test.tags.file,
      line: test.tags.line
    }
  end

  @spec state(map) :: map
  defp state(%{state: nil}), do: %{state: :passed}
  defp state(%{state: {:invalid, _module}}), do: %{state: :invalid}

  defp state(%{state: {:failed, failures}, logs: logs}) do
    %{
      state: :failed,
      failures: Enum.map(failures, &Failure.describe/1),
      text: Failure.bounded(logs)
    }
  end

  defp state(%{state: {state, reason}}), do: %{state: state, text: text(reason)}

  @spec text(term) :: binary
  defp text(value) when is_binary(value), do: value
  defp text(value), do: inspect(value)
end
