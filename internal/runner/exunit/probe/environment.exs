defmodule FixloopProbe.Environment do
  @moduledoc "Keeps fixloop's variables from the tests, and from what they start."

  @doc "Returns the variables as the machine was given them."
  @spec entries() :: [binary]
  def entries, do: for({name, value} <- :os.env(), do: bytes([name, ?=, value]))

  @doc "Undoes Erlang's decoding of an argument or variable, which is Latin-1 with no locale."
  @spec bytes(IO.chardata()) :: binary
  def bytes(text), do: :unicode.characters_to_binary(text, :unicode, :file.native_name_encoding())

  @doc "In a script, one variable stays to keep the probes of the other runners quiet."
  @spec withdraw(binary, boolean) :: :ok
  def withdraw(option, script?) do
    if run = System.get_env("FIXLOOP_RUN") do
      options = System.get_env("ELIXIR_ERL_OPTIONS", option)
      folders = String.split(System.get_env("PATH", ""), ":")

      bare = %{
        "ELIXIR_ERL_OPTIONS" =>
          if(options != option, do: String.replace(options, [" " <> option, option], "")),
        "PATH" => folders |> Enum.reject(&String.starts_with?(&1, run <> "/")) |> Enum.join(":"),
        "FIXLOOP_INSIDE" => if(script?, do: "exunit"),
        "FIXLOOP_RUN" => nil,
        "FIXLOOP_WITHHELD" => nil,
        "FIXLOOP_EXUNIT_NAME" => nil
      }

      changes = for {name, value} <- bare, do: {name, System.get_env(name), value}
      :persistent_term.put(__MODULE__, changes)
      Enum.each(bare, fn {name, value} -> set(name, value) end)
    end

    :ok
  end

  @doc "Lets the runners be heard that an alias starts after the tests."
  @spec restore() :: :ok
  def restore do
    for {name, wrapped, bare} <- :persistent_term.get(__MODULE__, []),
        System.get_env(name) == bare,
        do: set(name, wrapped)

    :ok
  end

  @spec set(binary, binary | nil) :: :ok
  defp set(name, nil), do: System.delete_env(name)
  defp set(name, value), do: System.put_env(name, value)
end
