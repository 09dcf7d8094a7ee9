package engine

// File is a file that a step made.
type File struct {
	// Kind is "download", "screenshot" or "pdf".
	Kind            string
	Step            int
	Name, MediaType string
	Content         []byte
}
