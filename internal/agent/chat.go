package agent

import (
	"context"
	"fmt"
)

const chatRoute = "/chat/completions"

// chat is an agent behind a URL.
type chat struct{ endpoint }

func newChat(settings Settings) (chat, error) {
	route, err := newEndpoint(settings, chatRoute)
	return chat{route}, err
}

func (c chat) ask(ctx context.Context, question Question) (string, error) {
	request := map[string]any{"messages": []map[string]string{{"role": "user", "content": question.Prompt}}}
	if question.Schema != nil {
		request["response_format"] = map[string]any{
			"type": "json_schema", "json_schema": map[string]any{"name": "answer", "schema": question.Schema},
		}
	}
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if err := c.post(ctx, request, answerLimit, &reply); err != nil {
		return "", err
	}
	if len(reply.Choices) == 0 {
		return "", fmt.Errorf("%s sent no answer", c)
	}
	return reply.Choices[0].Message.Content, nil
}
