package writer

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"log/slog"

	"cairn/internal/source/check"
	"cairn/internal/store/datadir"
	"cairn/internal/writer/watch"
)

// The key by which redacted events are recognised is kept twice. The file beside the pin
// outlives the signing key. A copy in the trail's own state, encrypted under the signing key,
// reaches the other instances. Each is filled from the other.
const redactionKeysKey = "redaction keys"

func (w *Writer) wrapper() cipher.AEAD {
	block, err := aes.NewCipher(w.Secret("cairn redaction key 1"))
	if err != nil {
		panic(err) // The secret has a length that AES takes.
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err) // The block is one of AES.
	}
	return aead
}

func (w *Writer) wrap(key []byte) []byte {
	return w.wrapper().Seal(nil, nil, key, nil) //nolint:gosec // This AEAD draws its own nonce.
}

// unwrap leaves out what another signing key wrapped.
func (w *Writer) unwrap(wrapped ...[]byte) (keys [][]byte) {
	for _, each := range wrapped {
		key, err := w.wrapper().Open(nil, nil, each, nil)
		if err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func (r *round) wrappedKeys() [][]byte {
	return check.Load[[][]byte](r.states.of(watch.Own), redactionKeysKey)
}

// redactionKeys returns the keys of both places and the new ones, having put all in the file.
// An error is about that file, and comes with the keys that there are without it.
func (r *round) redactionKeys(added ...[]byte) ([][]byte, error) {
	filed, err := r.w.pin.RedactionKeys()
	keys := datadir.JoinKeys(r.w.unwrap(r.wrappedKeys()...), filed)
	keys = datadir.JoinKeys(keys, added)
	if err == nil && len(keys) > len(filed) {
		err = r.w.pin.AddRedactionKeys(keys)
	}
	return keys, err
}

// storeKeys puts keys in the state, unless it has just those.
func (r *round) storeKeys(keys [][]byte) {
	stored := r.wrappedKeys()
	if len(stored) == len(keys) && len(r.w.unwrap(stored...)) == len(keys) {
		return
	}
	var wrapped [][]byte
	for _, key := range keys {
		wrapped = append(wrapped, r.w.wrap(key))
	}
	check.Save(r.states.of(watch.Own), redactionKeysKey, wrapped)
}

// shareRedactionKeys runs as a Writer opens. After the signing key was replaced, this is what
// wraps the file's keys under the new one.
func (r *round) shareRedactionKeys() error {
	keys, err := r.redactionKeys()
	if err != nil {
		slog.Warn("the redaction key's file cannot be used, so that key may not outlive the signing key", "error", err)
	}
	if len(keys) > 0 {
		r.storeKeys(keys)
	} else if len(r.wrappedKeys()) > 0 {
		slog.Warn("redacted events will be stored again if they are sent again, because their key is missing; " +
			"put " + datadir.RedactionKeyName + " beside the pin, or start an instance that has it")
	}
	return nil
}

// sharedKeys is redactionKeys for a redaction, which makes the first key and needs both places.
func (r *round) sharedKeys(added ...[]byte) ([][]byte, error) {
	keys, err := r.redactionKeys(added...)
	if err == nil && len(keys) == 0 {
		first := make([]byte, datadir.RedactionKeySize)
		rand.Read(first)
		keys, err = r.redactionKeys(first)
	}
	if err != nil {
		return nil, err
	}
	r.storeKeys(keys)
	return keys, nil
}
