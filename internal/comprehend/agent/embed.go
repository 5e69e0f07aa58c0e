package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

const (
	embeddingsRoute = "/embeddings"
	// embedBatch texts of the widest models' vectors fit in answerLimit.
	embedBatch = 8
)

// Embedder turns texts into vectors through an OpenAI-compatible URL.
type Embedder struct {
	endpoint endpoint
	cache    Cache
	gate     gate
}

// NewEmbedder uses all of the settings but those of a command.
func NewEmbedder(settings Settings) (*Embedder, error) {
	route, err := newEndpoint(settings, embeddingsRoute)
	if err != nil {
		return nil, err
	}
	return &Embedder{route, settings.Cache, newGate(settings)}, nil
}

// Embed returns a vector for each text, all of one length. No text may be empty.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float64, error) {
	var vectors [][]float64
	for batch := range slices.Chunk(texts, embedBatch) {
		more, err := e.embedBatch(ctx, batch)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	if slices.ContainsFunc(vectors, func(v []float64) bool { return len(v) != len(vectors[0]) }) {
		return nil, fmt.Errorf("%s gave vectors of different lengths", e.endpoint)
	}
	return vectors, nil
}

func (e *Embedder) embedBatch(ctx context.Context, texts []string) ([][]float64, error) {
	vectors := make([][]float64, len(texts))
	key := cacheKey(slices.Concat([]string{e.endpoint.identity()}, texts)...)
	if kept, found := e.cache.get(key); found && json.Unmarshal([]byte(kept), &vectors) == nil {
		return vectors, nil
	}
	var reply struct {
		Data []struct {
			Index     int
			Embedding []float64
		}
	}
	err := e.gate.pass(ctx, e.endpoint.String(), func(ctx context.Context) error {
		return e.endpoint.post(ctx, map[string]any{"input": texts}, &reply)
	})
	if err != nil {
		return nil, err
	}
	for _, item := range reply.Data {
		if item.Index >= 0 && item.Index < len(vectors) {
			vectors[item.Index] = item.Embedding
		}
	}
	if slices.ContainsFunc(vectors, func(v []float64) bool { return len(v) == 0 }) {
		return nil, fmt.Errorf("%s did not give a vector for every text", e.endpoint)
	}
	if kept, err := json.Marshal(vectors); err == nil {
		e.cache.put(key, string(kept))
	}
	return vectors, nil
}
