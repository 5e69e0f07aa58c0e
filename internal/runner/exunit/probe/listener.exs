defmodule FixloopProbe.Listener do
  @moduledoc "Records ExUnit's events, in the process that sends them."

  alias FixloopProbe.{Failure, Hook, Journal}

  @compile {:no_warn_undefined, [FixloopProbe.Cover, Mix.Project, Mix.Task]}

  @own_tags ~w(async case describe describe_line doctest doctest_data doctest_line file line
               module registered test test_group test_pid test_type)a

  @spec start(%{name: binary, cover: boolean, listing: boolean, script: boolean}) :: :ok
  def start(settings) do
    :persistent_term.put(__MODULE__, settings)
    Hook.before(ExUnit.EventManager, :notify, {__MODULE__, :notify})
    if settings.name != "", do: Hook.before(ExUnit.Filters, :eval, {__MODULE__, :filter})
    if settings.cover, do: Hook.before(Mix.Tasks.App.Start, :run, {FixloopProbe.Cover, :start})

    if settings.listing,
      do: Hook.before(Mix.Compilers.Test, :require_and_run, {__MODULE__, :list})

    Journal.add(:boot, %{dir: File.cwd!()})
    System.at_exit(&Journal.add(:exit, %{failed: &1 != 0}))
  rescue
    error -> Journal.add(:unsupported, %{text: Exception.message(error)})
  end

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
    System.put_env("FIXLOOP_INSIDE", "exunit")
    mix? = Process.whereis(Mix.ProjectStack) != nil and Mix.Project.get() != nil
    script? = :persistent_term.get(__MODULE__).script

    Journal.add(:suite, %{
      dir: File.cwd!(),
      args: System.argv(),
      environ: if(script?, do: for({name, value} <- System.get_env(), do: name <> "=" <> value)),
      seed: to_string(opts[:seed]),
      umbrella: mix? and Mix.Task.recursing?(),
      app: if(mix?, do: Mix.Project.config()[:app]),
      deps: if(mix?, do: Mix.Project.deps_paths())
    })
  end

  defp record({:suite_finished, _times}) do
    if :persistent_term.get(__MODULE__).cover, do: FixloopProbe.Cover.record()
    Journal.add(:suite_end, %{})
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
