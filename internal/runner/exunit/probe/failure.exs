defmodule FixloopProbe.Failure do
  @moduledoc "Turns what ExUnit caught into plain data."

  @no_value :ex_unit_no_meaningful_value
  @longest 200_000

  @spec describe({term, term, Exception.stacktrace()}) :: map
  def describe({kind, reason, stack}) do
    how = if is_atom(kind), do: kind, else: :linked
    Map.put(unwrap(how, reason, stack), :how, how)
  catch
    # A project's own message/1 or Inspect can raise.
    _, _ -> %{message: inspect(reason, structs: false), frames: frames(stack)}
  end

  @spec bounded(binary) :: binary
  def bounded(text) when byte_size(text) <= @longest, do: text

  def bounded(text) do
    half = div(@longest, 2)
    cut = mark(byte_size(text) - @longest)
    binary_part(text, 0, half) <> cut <> binary_part(text, byte_size(text), -half)
  end

  @spec unwrap(atom, term, list) :: map
  defp unwrap(:error, %{__struct__: ExUnit.AssertionError} = error, stack) do
    %{message: bounded(to_string(error.message)), assertion: sides(error), frames: frames(stack)}
  end

  defp unwrap(:error, reason, stack) do
    {error, stack} = Exception.blame(:error, reason, stack)
    message = bounded(Exception.message(error))
    %{class: inspect(error.__struct__), message: message, frames: frames(stack)}
  end

  defp unwrap(:throw, value, stack),
    do: %{message: bounded(inspect(value)), frames: frames(stack)}

  # An exit holds the error and the stack of the process that died, perhaps inside a failed call.
  defp unwrap(_, {reason, [{_, _, _, at} | _] = inner}, stack) when is_list(at),
    do: unwrap(:error, reason, inner ++ stack)

  defp unwrap(how, {{_, [{_, _, _, _} | _]} = reason, {_, _, args}}, stack) when is_list(args),
    do: unwrap(how, reason, stack)

  defp unwrap(_, reason, stack),
    do: %{message: bounded(Exception.format_exit(reason)), frames: frames(stack)}

  @spec sides(map) :: map
  defp sides(%{left: left, right: right, context: context} = error) do
    pattern? = is_tuple(context)
    [left, right] = around_difference([value(left, pattern?), value(right, false)])

    %{
      code: if(is_binary(error.expr), do: error.expr, else: value(error.expr, true)),
      left: left,
      right: right,
      pattern: pattern?,
      doctest: error.doctest != @no_value,
      args: if(is_list(error.args), do: Enum.map(error.args, &bounded(value(&1, false)))),
      mailbox:
        with(
          {:mailbox, _, mail} <- context,
          do: Enum.map(mail, &bounded(value(&1, false))),
          else: (_ -> nil)
        )
    }
    |> Map.merge(operator(error.expr))
  end

  @spec operator(Macro.t()) :: map
  defp operator({:assert, _, [{operator, _, [left, right]}]}) when is_atom(operator) do
    %{
      operator: operator,
      left_code: value(left, true),
      right_code: value(right, true),
      literal: Enum.map([left, right], &Macro.quoted_literal?/1)
    }
  end

  defp operator(_), do: %{}

  @spec value(term, boolean) :: binary
  defp value(@no_value, _code?), do: ""
  defp value(code, true), do: Macro.to_string(code)

  defp value(term, false) do
    whole = [limit: :infinity, printable_limit: :infinity]
    inspect(term, [pretty: true, width: 60, custom_options: [sort_maps: true]] ++ whole)
  end

  # A cut in the middle could remove the only difference, so what is common to both goes first.
  @spec around_difference([binary]) :: [binary]
  defp around_difference(texts) do
    head = max(:binary.longest_common_prefix(texts) - div(@longest, 4), 0)
    texts = Enum.map(texts, &binary_part(&1, head, byte_size(&1) - head))
    tail = max(:binary.longest_common_suffix(texts) - div(@longest, 4), 0)

    for text <- texts,
        do: mark(head) <> bounded(binary_part(text, 0, byte_size(text) - tail)) <> mark(tail)
  end

  @spec mark(non_neg_integer) :: binary
  defp mark(0), do: ""
  defp mark(bytes), do: "[… #{bytes} bytes cut …]"

  @spec frames(list) :: [map]
  defp frames(stack) do
    for {module, function, args, at} <- stack do
      %{
        app: Application.get_application(module),
        call:
          Exception.format_mfa(module, function, if(is_list(args), do: length(args), else: args)),
        file: to_string(at[:file]),
        line: at[:line]
      }
    end
  end
end
