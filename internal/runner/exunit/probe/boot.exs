# Runs before Mix, in every Elixir that inherits the command's environment.
# A virtual machine that a test started, or an outer fixloop's, loads no more.

setting = fn name -> File.read!(Path.join([__DIR__, "settings", name])) end
ours? = String.starts_with?(__DIR__, Path.expand(System.get_env("FIXLOOP_RUN", "?")) <> "/")

if ours? and System.get_env("FIXLOOP_INSIDE", "") == setting.("inside") do
  load = fn name -> Code.require_file(name, __DIR__) end
  Enum.each(~w(journal.exs hook.exs failure.exs listener.exs), load)
  if setting.("cover") != "", do: load.("cover.exs")

  switches = Map.new([:cover, :listing, :script], &{&1, setting.(to_string(&1)) != ""})
  apply(FixloopProbe.Listener, :start, [Map.put(switches, :name, setting.("name"))])
end
