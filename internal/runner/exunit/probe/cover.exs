defmodule FixloopProbe.Cover do
  @moduledoc "Measures lines as `mix test --cover` does, and writes nothing into the project."

  alias FixloopProbe.Journal

  @compile {:no_warn_undefined, [:cover, Mix, Mix.Project, Mix.Task]}

  @doc "Instruments the current project, just before its application starts."
  @spec start(list) :: list
  def start([task_args] = args) do
    Mix.Task.run("compile", task_args)
    # Since 1.15, Mix takes unused applications off the code path.
    if function_exported?(Mix, :ensure_application!, 1), do: Mix.ensure_application!(:tools)

    if Code.ensure_loaded?(:cover) do
      _ = :cover.start()
      fresh = Enum.reject(modules(), &:cover.is_compiled/1)
      _ = :cover.compile_beam(Enum.filter(Enum.map(fresh, &:code.which/1), &is_list/1))
    else
      Journal.add(:no_driver, %{})
    end

    args
  end

  @spec record() :: :ok
  def record do
    ignored = Mix.Project.config()[:test_coverage][:ignore_modules] || []

    for module <- modules(),
        Code.ensure_loaded?(:cover) and not Enum.any?(ignored, &matches?(&1, module)),
        {:ok, counts} <- [:cover.analyse(module, :calls, :line)] do
      lines = for {{_, line}, calls} <- counts, line > 0, do: [line, calls]
      source = to_string(module.module_info(:compile)[:source])
      Journal.add(:lines, %{test: %{module: inspect(module), file: source}, lines: lines})
    end

    :ok
  end

  @spec modules() :: [module]
  defp modules do
    for false <- [Mix.Project.umbrella?()],
        {:ok, files} <- [File.ls(Mix.Project.compile_path())],
        file <- Enum.sort(files),
        Path.extname(file) == ".beam",
        do: String.to_atom(Path.rootname(file))
  end

  @spec matches?(Regex.t() | module, module) :: boolean
  defp matches?(%Regex{} = pattern, module), do: Regex.match?(pattern, inspect(module))
  defp matches?(other, module), do: other == module
end
