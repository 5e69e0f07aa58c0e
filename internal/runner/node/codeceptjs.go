package node

func codeceptjs() *tool {
	return &tool{
		name:      "codeceptjs",
		programs:  []string{"codeceptjs"},
		packages:  []string{"codeceptjs"},
		configs:   []string{"codecept.conf.*"},
		start:     []string{"run"},
		runsTests: func([]string) bool { return false },
	}
}
