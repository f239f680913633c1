// Lets anyone clone one repository over ssh: node forge.mjs ADDRESS REPOSITORY
import { spawn } from 'node:child_process'
import { generateKeyPairSync } from 'node:crypto'
import { createRequire } from 'node:module'

const { Server } = createRequire(`${process.env.INTEROP_CACHE}/`)('ssh2')
const [address, repository] = process.argv.slice(2)
const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' })
new Server({ hostKeys: [key] }, (client) => {
  client.on('error', () => {})
  client.on('authentication', (attempt) => attempt.accept())
  client.on('session', (accept) => accept().on('exec', (accept) => {
    const channel = accept()
    const git = spawn('git', ['upload-pack', repository])
    channel.pipe(git.stdin)
    git.stdout.pipe(channel, { end: false })
    git.on('close', (status) => {
      channel.exit(status)
      channel.end()
    })
  }))
}).listen(22, address)
