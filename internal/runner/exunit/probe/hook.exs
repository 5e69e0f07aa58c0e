defmodule FixloopProbe.Hook do
  @moduledoc """
  Puts a callback ahead of a function of ExUnit or Mix, in this machine's memory alone.

  A formatter would be the usual way in, but naming one turns off the project's own,
  and it hears of a test too late to record one that halts the machine.
  """

  @doc "Passes the arguments of the longest function called `name` through `callback`."
  @spec before(module, atom, {module, atom}) :: :ok
  def before(module, name, callback) do
    path = :code.which(module)
    {:ok, {_, [debug_info: {_, backend, data}]}} = :beam_lib.chunks(path, [:debug_info])
    {:ok, forms} = backend.debug_info(:erlang_v1, module, data, [])
    arity = Enum.max(for {:function, _, ^name, arity, _} <- forms, do: arity)

    hooked =
      Enum.flat_map(forms, fn
        {:function, at, ^name, ^arity, clauses} ->
          [{:function, at, :unhooked, arity, clauses}, wrapper(at, name, arity, callback)]

        form ->
          [form]
      end)

    {:ok, ^module, beam} = :compile.noenv_forms(hooked, [:no_copt, :no_ssa_opt, :no_postopt])
    {:module, ^module} = :code.load_binary(module, path, beam)
    :ok
  end

  # name(A1, ...) -> apply(fun unhooked/N, Module:function([A1, ...])).
  @spec wrapper(term, atom, arity, {module, atom}) :: tuple
  defp wrapper(at, name, arity, {module, function}) do
    call = fn m, f, args -> {:call, at, {:remote, at, {:atom, at, m}, {:atom, at, f}}, args} end
    args = for n <- 1..arity, do: {:var, at, :"A#{n}"}
    changed = call.(module, function, [List.foldr(args, {nil, at}, &{:cons, at, &1, &2})])
    body = call.(:erlang, :apply, [{:fun, at, {:function, :unhooked, arity}}, changed])
    {:function, at, name, arity, [{:clause, at, args, [], [body]}]}
  end
end
