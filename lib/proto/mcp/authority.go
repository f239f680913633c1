package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// An authority is an authorization server, as its metadata describes it (RFC 8414).
type authority struct {
	Issuer      string   `json:"issuer"`
	Authorize   string   `json:"authorization_endpoint"`
	Token       string   `json:"token_endpoint"`
	Register    string   `json:"registration_endpoint"`
	Scopes      []string `json:"scopes_supported"`
	Proofs      []string `json:"code_challenge_methods_supported"`
	Methods     []string `json:"token_endpoint_auth_methods_supported"`
	NamesItself bool     `json:"authorization_response_iss_parameter_supported"`
	TakesURLs   bool     `json:"client_id_metadata_document_supported"`
}

// A protected is what an MCP server says about access to it (RFC 9728).
type protected struct {
	Resource    string   `json:"resource"`
	Authorities []string `json:"authorization_servers"`
	Scopes      []string `json:"scopes_supported"`
}

func askAuthority(ctx context.Context, request httpretry.Request, answer any, secrets ...string) error {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request.Once = true
	err := httpretry.Client{Service: "the authorization server", Secrets: secrets}.JSON(ctx, request, answer)
	var failed *httpretry.Error
	var said struct {
		Why string `json:"error_description"`
	}
	if errors.As(err, &failed) && json.Unmarshal(failed.Body, &said) == nil && said.Why != "" {
		failed.Message += ": " + text.Cut(text.Line(said.Why), 300)
	}
	return err
}

func isLoopback(address *url.URL) bool {
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	ip := net.ParseIP(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// checkAddress keeps tokens off plain HTTP, and a distant server from aiming requests at this machine.
func checkAddress(server *url.URL, address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http":
		return nil, fmt.Errorf("%q is not a web address", address)
	case isLoopback(parsed) && !isLoopback(server):
		return nil, fmt.Errorf("it names an address on this machine, %s", parsed.Host)
	case parsed.Scheme == "http" && !isLoopback(parsed):
		return nil, fmt.Errorf("signing in needs https, and %s has plain http", parsed.Host)
	}
	return parsed, nil
}

func originOf(address *url.URL) string { return address.Scheme + "://" + strings.ToLower(address.Host) }

func pathOf(address *url.URL) string { return strings.TrimSuffix(address.EscapedPath(), "/") }

// firstDocument returns the first of the addresses' documents that exists, or nil.
func firstDocument[T any](ctx context.Context, addresses ...string) (*T, error) {
	for _, address := range slices.Compact(addresses) {
		var document T
		err := askAuthority(ctx, httpretry.Request{URL: address, Header: http.Header{"Accept": {"application/json"}}}, &document)
		var failed *httpretry.Error
		if err == nil {
			return &document, nil
		} else if !errors.As(err, &failed) || failed.Unwrap() != nil || failed.Status >= 500 {
			return nil, err
		}
	}
	return nil, nil
}

// findProtection reads a server's metadata. One of revision 2025-03-26 has none.
func findProtection(ctx context.Context, server *url.URL, named string) (*protected, error) {
	const known = "/.well-known/oauth-protected-resource"
	addresses := []string{originOf(server) + known + pathOf(server), originOf(server) + known}
	if named != "" {
		if _, err := checkAddress(server, named); err != nil {
			return nil, err
		}
		addresses = slices.Insert(addresses, 0, named)
	}
	found, err := firstDocument[protected](ctx, addresses...)
	if found == nil {
		return nil, err
	}
	// Otherwise a server could obtain a token that is good for another.
	resource, err := url.Parse(found.Resource)
	if err != nil || originOf(resource) != originOf(server) || !strings.HasPrefix(pathOf(server)+"/", pathOf(resource)+"/") {
		return nil, fmt.Errorf("its metadata is that of another server, %q", found.Resource)
	}
	return found, nil
}

// findAuthority reads the metadata of the issuer. With none named, the server is its own.
func findAuthority(ctx context.Context, server *url.URL, issuers []string) (*authority, error) {
	issuer := append(issuers, originOf(server))[0]
	at, err := checkAddress(server, issuer)
	if err != nil {
		return nil, err
	}
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	origin, path := originOf(at), pathOf(at)
	found, err := firstDocument[authority](ctx, origin+oauth+path, origin+openID+path, origin+path+openID)
	switch {
	case err != nil:
		return nil, err
	case found == nil && len(issuers) > 0:
		return nil, fmt.Errorf("its authorization server, %s, has no metadata", at.Host)
	case found == nil:
		return &authority{Issuer: issuer, Authorize: origin + "/authorize", Token: origin + "/token", Register: origin + "/register"}, nil
	case len(issuers) > 0 && strings.TrimSuffix(found.Issuer, "/") != strings.TrimSuffix(issuer, "/"):
		return nil, fmt.Errorf("the metadata of its authorization server, %q, is that of another, %q", issuer, found.Issuer)
	case found.Proofs != nil && !slices.Contains(found.Proofs, "S256"):
		return nil, errors.New("its authorization server does not offer PKCE with S256")
	}
	for _, address := range []string{found.Authorize, found.Token, cmp.Or(found.Register, found.Token)} {
		if _, err := checkAddress(server, address); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// A registration is how an authority knows this client.
type registration struct {
	ID     string `json:"client_id"`
	Secret string `json:"client_secret,omitempty"`
	Method string `json:"token_endpoint_auth_method,omitempty"`
}

// method returns the first of the ways to authenticate that the authority takes.
func (a *authority) method(preferred ...string) string {
	if i := slices.IndexFunc(preferred, func(method string) bool { return slices.Contains(a.Methods, method) }); i >= 0 {
		return preferred[i]
	}
	return preferred[0]
}

// register uses the config's client if there is one. Otherwise it registers anew for
// each sign-in, as the port changes and the authority may have forgotten the last.
func (a *authority) register(ctx context.Context, settings OAuth, redirect string) (registration, error) {
	const basic, post = "client_secret_basic", "client_secret_post"
	switch {
	case settings.ClientID != "":
		return registration{settings.ClientID, settings.ClientSecret, a.method(basic, post)}, nil
	case settings.ClientMetadataURL != "" && a.TakesURLs:
		return registration{ID: settings.ClientMetadataURL}, nil
	}
	const advice = "register a client with the service, and give its oauth.clientId in the server's entry; see termlings-mcp(5)"
	if a.Register == "" {
		return registration{}, diag.Hint(errors.New("its authorization server does not let clients register themselves"), advice)
	}
	client := registration{Method: a.method("none", basic, post)}
	body, _ := json.Marshal(struct {
		Name      string   `json:"client_name"`
		Kind      string   `json:"application_type"`
		Redirects []string `json:"redirect_uris"`
		Grants    []string `json:"grant_types"`
		Responses []string `json:"response_types"`
		Method    string   `json:"token_endpoint_auth_method"`
	}{ourselves().Name, "native", []string{redirect}, []string{"authorization_code", "refresh_token"}, []string{"code"}, client.Method})
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	err := askAuthority(ctx, httpretry.Request{Method: http.MethodPost, URL: a.Register, Header: header, Body: body}, &client)
	if err == nil && client.ID == "" {
		err = errors.New("its authorization server gave no client id")
	}
	return client, diag.Hint(err, advice)
}
