package event

// A CommitTrouble is a time in which a server could not store events.
type CommitTrouble struct {
	Began, LastFailed Time
	// Store is where the operator should look for the cause.
	Store StoreCondition
}

// A StoreCondition is what a server can tell about its store without asking the database.
// A database's own error can quote a row, so that stays in the log.
type StoreCondition struct {
	OnPostgres bool
	// DiskFree and DiskSize are the bytes of the data folder's disk. Both are 0 if they are unknown.
	DiskFree, DiskSize int64
}
