package serve

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing/iotest"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
)

// makeClients takes in the user's proxies and certificates.
func (p *proxy) makeClients() {
	if all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy")); all != "" { // net/http does not read this one
		for _, key := range []string{"HTTP_PROXY", "HTTPS_PROXY"} {
			os.Setenv(key, cmp.Or(os.Getenv(key), os.Getenv(strings.ToLower(key)), all))
		}
	}
	p.models = http.DefaultTransport.(*http.Transport).Clone()
	p.models.DisableCompression = true
	p.models.TLSClientConfig = &tls.Config{RootCAs: usersCertificates()}
	p.web = p.models.Clone()
	p.web.MaxIdleConnsPerHost = 16
	p.web.Proxy = func(r *http.Request) (*url.URL, error) { return routeOf(r.Context()).via, nil }
	p.web.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		return routeOf(ctx).dial(ctx, network, address)
	}
	p.registries.Dir = p.Dir
	p.registries.Backend = p.Backend
	p.registries.Settings = strings.Join(p.Needs.Own, " ")
	p.registries.Client = &http.Client{Transport: p.models, Timeout: 5 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// usersCertificates adds to the system's those that the runtimes would have trusted.
// It returns nil, which stands for the system's, if there are none.
func usersCertificates() (pool *x509.CertPool) {
	for _, variable := range runtimes.CertificateVariables() {
		content, err := disk.Settings.Read(os.Getenv(variable))
		if err != nil {
			continue
		}
		if pool == nil {
			system, _ := x509.SystemCertPool()
			pool = cmp.Or(system, x509.NewCertPool())
		}
		pool.AppendCertsFromPEM(content)
	}
	return pool
}

// Dial connects to HOST:PORT through the proxy in the environment, if there is one.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	via, err := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: address}})
	if err != nil {
		return nil, err
	}
	return dialVia(ctx, &net.Dialer{}, via, address)
}

// dialVia connects through a proxy of the HTTP or SOCKS 5 kind, or with nil directly.
func dialVia(ctx context.Context, dialer *net.Dialer, via *url.URL, address string) (net.Conn, error) {
	if via == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	usualPort := cmp.Or(map[string]string{"http": "80", "https": "443"}[via.Scheme], "1080")
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), usualPort)))
	if err != nil {
		return nil, fmt.Errorf("the proxy %s: %w", via.Host, err)
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname(), RootCAs: usersCertificates()})
	}
	conn.SetDeadline(time.Now().Add(time.Minute))
	if strings.HasPrefix(via.Scheme, "socks") {
		err = askSOCKS(conn, via.User, address)
	} else {
		err = askHTTP(conn, via.User, address)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("the proxy %s: %w", via.Host, err)
	}
	return conn, conn.SetDeadline(time.Time{})
}

func askHTTP(conn net.Conn, user *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, _ := user.Password(); user != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// A byte at a time, since the server's first words may follow at once.
	response, err := http.ReadResponse(bufio.NewReader(iotest.OneByteReader(conn)), request)
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.New(text.Line(response.Status))
	}
	return err
}

// askSOCKS follows RFC 1928, and RFC 1929 for a password.
func askSOCKS(conn net.Conn, user *url.Userinfo, address string) error {
	const version, noLogin, withPassword, connect, byIPv4, byName, byIPv6 = 5, 0, 2, 1, 1, 3, 4
	exchange := func(send []byte, size int) ([]byte, error) {
		answer := make([]byte, size)
		_, err := conn.Write(send)
		if err == nil {
			_, err = io.ReadFull(conn, answer)
		}
		return answer, err
	}
	counted := func(s string) []byte { return append([]byte{byte(len(s))}, s...) }
	answer, err := exchange([]byte{version, 2, noLogin, withPassword}, 2)
	if password, _ := user.Password(); err == nil && answer[1] == withPassword {
		answer, err = exchange(slices.Concat([]byte{1}, counted(user.Username()), counted(password)), 2)
	}
	if err != nil || answer[1] != 0 {
		return cmp.Or(err, errors.New("it refuses the login"))
	}
	target, err := hosts.ParseAddress(address, 0)
	if err != nil {
		return err
	}
	request := binary.BigEndian.AppendUint16(append([]byte{version, connect, 0, byName}, counted(target.Host)...), uint16(target.Port))
	if answer, err = exchange(request, 5); err != nil || answer[1] != 0 {
		return cmp.Or(err, fmt.Errorf("it answers with code %d", answer[1]))
	}
	// The rest of its own address, of which one byte has been read, and its port.
	rest := map[byte]int{byIPv4: 3, byName: int(answer[4]), byIPv6: 15}[answer[3]]
	_, err = io.ReadFull(conn, make([]byte, rest+2))
	return err
}
