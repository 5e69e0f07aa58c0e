# Stands in for the helper of a project whose test files are only listed.
ExUnit.start()
