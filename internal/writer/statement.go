package writer

// SignStatement signs a document with the trail's key. It does not touch the
// database. [ledger.Verifier.CheckStatement] checks the result.
func (w *Writer) SignStatement(kind string, body []byte) (signedNote string, err error) {
	return w.key.SignStatement(kind, body)
}
