defmodule FixloopProbe.Journal do
  @moduledoc "Appends records to the file that fixloop follows. Elixir has no JSON before 1.18."

  @path Path.join(__DIR__, "events.jsonl")
  @run "#{System.pid()}-#{System.os_time()}"

  @doc "Keeps the file open in a process of its own, since opening it costs more than a record."
  @spec open() :: :ok
  def open do
    {:ok, _} = Agent.start(fn -> File.open!(@path, [:append, :raw]) end, name: __MODULE__)
    :ok
  end

  @spec add(atom, map) :: :ok
  def add(type, fields) do
    line = IO.iodata_to_binary([json(Map.merge(fields, %{type: type, run: @run})), ?\n])
    # After a failed write the run has no end, which is how fixloop learns of it.
    _ = Agent.get(__MODULE__, :file, :write, [line], :infinity)
    :ok
  end

  @spec json(term) :: iodata
  defp json(nil), do: "null"
  defp json(value) when is_boolean(value) or is_integer(value), do: to_string(value)
  defp json(value) when is_atom(value), do: json(Atom.to_string(value))
  defp json(text) when is_binary(text), do: [?", for(<<b <- text>>, into: "", do: byte(b)), ?"]
  defp json(list) when is_list(list), do: [?[, Enum.map_intersperse(list, ?,, &json/1), ?]]
  defp json({key, value}), do: [json(key), ?:, json(value)]
  defp json(%{} = map), do: [?{, Enum.map_intersperse(map, ?,, &json/1), ?}]

  @spec byte(byte) :: binary
  defp byte(b) when b < 32 or b == ?" or b == ?\\, do: "\\u00" <> Base.encode16(<<b>>)
  defp byte(b), do: <<b>>
end
