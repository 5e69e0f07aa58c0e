# Runs before Mix, in every Elixir that inherits the command's environment.
# A virtual machine that a test started loads no more, nor does a release, which has no ExUnit.

# `elixir -S mix` reads the first mix on PATH as Elixir, and fixloop's stand-in is a shell script.
if ~c"-S" in :init.get_plain_arguments() do
  ours? = &String.starts_with?(&1, System.get_env("FIXLOOP_RUN") <> "/")

  folders =
    Enum.reject(
      String.split(System.get_env("PATH", ""), ":"),
      &(ours?.(&1) and File.exists?(&1 <> "/mix"))
    )

  System.put_env("PATH", Enum.join(folders, ":"))
end

setting = fn name ->
  path = Path.join([__DIR__, "settings", name])
  if File.exists?(path), do: File.read!(path), else: ""
end

if System.get_env("FIXLOOP_INSIDE", "") == setting.("inside") and is_list(:code.which(ExUnit)) do
  load = fn name -> Code.require_file(name, __DIR__) end
  Enum.each(~w(journal.exs hook.exs failure.exs environment.exs listener.exs), load)
  if setting.("cover") != "", do: load.("cover.exs")

  switches = Map.new([:cover, :listing, :script], &{&1, setting.(to_string(&1)) != ""})
  texts = Map.new([:name, :option], &{&1, setting.(to_string(&1))})
  apply(FixloopProbe.Listener, :start, [Map.merge(switches, texts)])
end
