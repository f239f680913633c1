// A user's SOCKS 5 proxy that wants a password: node socks.mjs DIR ADDRESS
// It leads every name to ADDRESS, writes its port to DIR/socks-port, and logs to DIR/socks.
import fs from 'node:fs'
import net from 'node:net'
import { once } from 'node:events'

const [dir, address] = process.argv.slice(2)
const server = net.createServer(async (client) => {
  client.on('error', () => {})
  const next = async () => (await once(client, 'data'))[0]
  await next()
  client.write(Buffer.from([5, 2]))
  const login = await next()
  client.write(Buffer.from([1, 0]))
  const request = await next()
  const port = request.readUInt16BE(request.length - 2)
  fs.appendFileSync(`${dir}/socks`, `${login.subarray(3 + login[1])} ${request.subarray(5, -2)}:${port}\n`)
  const upstream = net.connect(port, address, () => {
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
    client.pipe(upstream).pipe(client)
  })
  upstream.on('error', () => client.destroy())
})
server.listen(0, '127.0.0.1', () => fs.writeFileSync(`${dir}/socks-port`, String(server.address().port)))
