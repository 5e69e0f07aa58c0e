package node

func playwright() *tool {
	return &tool{
		name:      "playwright",
		programs:  []string{"playwright"},
		packages:  []string{"@playwright/test"},
		configs:   []string{"playwright.config.*"},
		start:     []string{"test"},
		runsTests: func([]string) bool { return false },
	}
}
