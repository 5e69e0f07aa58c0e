package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// attempts is how often a busy server is asked.
const attempts = 3

var busyStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable}

// client follows no redirect: the source goes where the user said, or nowhere.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// endpoint is one route of an OpenAI-compatible API.
type endpoint struct {
	address    *url.URL
	model, key string
}

// newEndpoint takes a server's address, the API's base or one of its routes.
func newEndpoint(settings Settings, route string) (endpoint, error) {
	address, err := url.Parse(settings.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return endpoint{}, errors.New("the URL must start with http:// or https://, as in http://127.0.0.1:8080/v1")
	}
	base := strings.TrimRight(address.Path, "/")
	if base == "" {
		base = "/v1"
	}
	address.Path = strings.TrimSuffix(strings.TrimSuffix(base, chatRoute), embeddingsRoute) + route
	return endpoint{address, settings.Model, settings.APIKey}, nil
}

func (e endpoint) String() string {
	if e.model == "" {
		return e.address.Host
	}
	return e.model + " at " + e.address.Host
}

func (e endpoint) identity() string { return cacheKey(e.address.Redacted(), e.model) }

func (e endpoint) post(ctx context.Context, request map[string]any, reply any) error {
	if e.model != "" {
		request["model"] = e.model
	}
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		response, text, err := e.send(ctx, body)
		switch {
		case err != nil:
			return err
		case response.StatusCode == http.StatusOK:
			if json.Unmarshal(text, reply) != nil {
				return fmt.Errorf("%s does not answer as an OpenAI-compatible API: %s", e, e.quote(text))
			}
			return nil
		case attempt == attempts || !slices.Contains(busyStatuses, response.StatusCode):
			return fmt.Errorf("%s answered %s: %s", e, response.Status, e.quote(text))
		}
		seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
		if err != nil {
			seconds = 2 * attempt
		}
		select {
		case <-time.After(time.Duration(seconds) * time.Second):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (e endpoint) send(ctx context.Context, body []byte) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot reach %s: %w", e, errors.Unwrap(err)) // the wrapper repeats the URL, with its query
	}
	defer func() { _ = response.Body.Close() }()
	text, err := readBounded(response.Body)
	return response, text, err
}

// quote hides the key, which some servers repeat when they refuse it.
func (e endpoint) quote(text []byte) string {
	return complaint(string(bytes.TrimSpace(text)), []string{"API_KEY=" + e.key})
}
