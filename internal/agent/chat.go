package agent

import (
	"context"
	"fmt"
	"strings"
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
		Choices []struct {
			Message      struct{ Content, Refusal string }
			FinishReason string `json:"finish_reason"`
		}
	}
	if err := c.post(ctx, request, answerLimit, &reply); err != nil {
		return "", err
	}
	if len(reply.Choices) == 0 {
		return "", fmt.Errorf("%s sent no answer", c)
	}
	// An answer that the server withheld says nothing of the code, so it must not be scored.
	choice := reply.Choices[0]
	switch text := choice.Message.Content; {
	case choice.Message.Refusal != "":
		return "", fmt.Errorf("%s refused to answer: %s", c, c.quote([]byte(choice.Message.Refusal)))
	case choice.FinishReason == "content_filter":
		return "", fmt.Errorf("%s filtered its answer out", c)
	case choice.FinishReason == "length" && strings.TrimSpace(withoutThoughts(text)) == "":
		return "", fmt.Errorf("%s ran out of tokens before it began its answer: raise the server's limit", c)
	default:
		return text, nil
	}
}
