// Serves a folder as a package registry on loopback: node registry.mjs DIR
// It writes its port to DIR/port, and a line for each request to DIR/requests.
import fs from 'node:fs'
import http from 'node:http'

process.chdir(process.argv[2])
const server = http.createServer((request, response) => {
  fs.appendFileSync('requests', `${request.url} ${request.headers.authorization ? 'with a token' : 'anonymous'}\n`)
  const isPage = request.url.endsWith('/')
  fs.readFile('.' + request.url + (isPage ? 'index.html' : ''), (missing, content) => {
    if (missing) return response.writeHead(404).end()
    response.setHeader('Content-Type', isPage ? 'text/html' : 'application/octet-stream')
    response.setHeader('Cache-Control', 'max-age=3600')
    response.end(content)
  })
})
server.listen(0, '127.0.0.1', () => fs.writeFileSync('port', String(server.address().port)))
