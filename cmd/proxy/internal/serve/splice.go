package serve

import (
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
)

// errSpliced tells the relay that the answer has been passed on without it.
var errSpliced = errors.New("spliced")

// isDownload reports whether an answer's body is worth the loss of its connection, and
// lies on that connection just as it is to be passed on.
func isDownload(response *http.Response, from net.Conn) bool {
	const least = 4 << 20
	_, isPlain := from.(*net.TCPConn)
	return isPlain && response.ProtoMajor == 1 && response.ContentLength >= least && response.Body != http.NoBody
}

// splice has the kernel move a download from one socket to the other. Closing the body,
// which seems unfinished, then closes from.
func splice(w http.ResponseWriter, response *http.Response, from net.Conn) {
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	http.NewResponseController(w).Flush()
	// One read that is larger than the transport's buffer leaves nothing in it.
	start := make([]byte, 64<<10)
	n, err := response.Body.Read(start)
	w.Write(start[:n])
	if err == nil {
		io.CopyN(w, from, response.ContentLength-int64(n)) // after too few, the server hangs up
	}
}
