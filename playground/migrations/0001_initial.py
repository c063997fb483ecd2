import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='AppName',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('slug', models.CharField(help_text="As in a tool's name: “github” in github:create_issue, “slack” in SLACK_SEND_MESSAGE.", max_length=200, unique=True)),
                ('name', models.CharField(help_text='How sentences spell it, in old rows too: GitHub, Google Calendar.', max_length=40)),
            ],
            options={
                'ordering': ['slug'],
            },
        ),
        migrations.CreateModel(
            name='Session',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('title', models.CharField(blank=True, max_length=200)),
                ('status', models.CharField(default='idle', help_text='Idle, or the status of its active turn.', max_length=10)),
                ('pinned', models.BooleanField(default=False)),
                ('archived', models.BooleanField(default=False)),
                ('seq', models.PositiveIntegerField(default=0, help_text="The last event's number.")),
                ('active_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('context_budgets', models.JSONField(blank=True, default=dict, help_text='Characters that each model was seen to take.')),
            ],
        ),
        migrations.CreateModel(
            name='PasswordAttempt',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('name', models.CharField(db_index=True, max_length=64)),
                ('address', models.CharField(db_index=True, max_length=64)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('number', models.PositiveIntegerField()),
                ('fields', models.JSONField()),
                ('message', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='Secret',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('ciphertext', models.TextField()),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Agent',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('name', models.CharField(help_text='As in the latest revision.', max_length=200)),
                ('archived', models.BooleanField(default=False)),
                ('draft', models.JSONField(blank=True, help_text='Unsaved setup, which Build mode tries out.', null=True)),
                ('build_kit', models.BooleanField(default=False, help_text='Lend the platform tools while in Build mode.')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='agents', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('name', models.CharField(max_length=100)),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('ending', models.CharField(editable=False, max_length=4)),
                ('last_used_at', models.DateTimeField(editable=False, null=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='api_tokens', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'API token',
            },
        ),
        migrations.CreateModel(
            name='App',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('slug', models.SlugField(max_length=40, unique=True)),
                ('name', models.CharField(blank=True, help_text='How sentences spell it: GitHub, Google Calendar.', max_length=100)),
                ('server_title', models.CharField(blank=True, max_length=100)),
                ('where', models.CharField(blank=True, help_text='The program or the host.', max_length=200)),
                ('target', models.UUIDField(default=uuid.uuid4, help_text='New whenever it is pointed at another command or URL.')),
                ('version', models.UUIDField(default=uuid.uuid4, help_text='New whenever its servers have to be restarted.')),
                ('trust_hints', models.BooleanField(default=False)),
                ('call_seconds', models.PositiveIntegerField(default=120)),
                ('for_everyone', models.BooleanField(default=False, help_text='Staff can always use it.')),
                ('users', models.ManyToManyField(blank=True, related_name='apps', to=settings.AUTH_USER_MODEL)),
                ('secret', models.OneToOneField(help_text='All of its address: any part may hold a key.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='playground.secret')),
            ],
            options={
                'ordering': ['slug'],
            },
        ),
        migrations.CreateModel(
            name='ClosedTab',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='closed_tab', serialize=False, to='playground.session')),
            ],
        ),
        migrations.AddField(
            model_name='session',
            name='agent',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sessions', to='playground.agent'),
        ),
        migrations.AddField(
            model_name='session',
            name='root',
            field=models.ForeignKey(blank=True, help_text='Whose dock shows its approvals too.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.session'),
        ),
        migrations.AddField(
            model_name='session',
            name='user',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sessions', to=settings.AUTH_USER_MODEL),
        ),
        migrations.CreateModel(
            name='Blob',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('text', models.TextField()),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.session')),
            ],
        ),
        migrations.CreateModel(
            name='Condition',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('source', models.CharField(help_text='The check that found it.', max_length=100)),
                ('fingerprint', models.CharField(help_text='Of its agent, audience and subject.', max_length=64)),
                ('staff_only', models.BooleanField(default=False)),
                ('headline', models.TextField()),
                ('detail', models.TextField(blank=True)),
                ('link', models.TextField(blank=True)),
                ('link_text', models.TextField(blank=True)),
                ('since', models.DateTimeField()),
                ('agent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='conditions', to='playground.agent')),
            ],
        ),
        migrations.CreateModel(
            name='Connection',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('version', models.UUIDField(default=uuid.uuid4, help_text="New whenever the user's keys or sign-in change.")),
                ('rules', models.JSONField(default=dict, help_text="Keyed as an agent's rules are.")),
                ('state', models.CharField(choices=[('untested', 'Not tested'), ('connected', 'Connected'), ('down', 'Can’t be reached'), ('not_connected', 'Not connected')], default='untested', max_length=20)),
                ('since', models.DateTimeField(null=True)),
                ('reason', models.TextField(blank=True)),
                ('output', models.TextField(blank=True)),
                ('scopes', models.JSONField(default=list, help_text='What the server last said that a token must allow.')),
                ('tools', models.JSONField(default=list, help_text='As last listed, so that they are known while it is down.')),
                ('tools_mark', models.CharField(blank=True, max_length=16)),
                ('tool_count', models.PositiveIntegerField(default=0)),
                ('app', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='connections', to='playground.app')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='connections', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='ConnectionSecret',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('key', models.CharField(max_length=128)),
                ('ciphertext', models.TextField()),
                ('expires_at', models.DateTimeField(null=True)),
                ('connection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='secrets', to='playground.connection')),
            ],
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seq', models.PositiveIntegerField()),
                ('kind', models.CharField(max_length=30)),
                ('data', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='events', to='playground.session')),
            ],
        ),
        migrations.CreateModel(
            name='ErrorEvent',
            fields=[
            ],
            options={
                'proxy': True,
                'indexes': [],
                'constraints': [],
            },
            bases=('playground.event',),
        ),
        migrations.CreateModel(
            name='ToolEvent',
            fields=[
            ],
            options={
                'proxy': True,
                'indexes': [],
                'constraints': [],
            },
            bases=('playground.event',),
        ),
        migrations.CreateModel(
            name='Grant',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('source', models.CharField(blank=True, help_text='Blank for a tool that the model made up.', max_length=200)),
                ('tool_name', models.TextField()),
                ('title', models.TextField(blank=True)),
                ('scope', models.CharField(blank=True, max_length=200)),
                ('revoked_at', models.DateTimeField(blank=True, null=True)),
                ('revoked_why', models.TextField(blank=True)),
                ('agent', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grants', to='playground.agent')),
                ('revoked_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grants', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Note',
            fields=[
                ('id', models.CharField(editable=False, max_length=24, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('trashed_at', models.DateTimeField(blank=True, null=True)),
                ('kind', models.CharField(choices=[('page', 'Page'), ('database', 'Database')], max_length=8)),
                ('title', models.CharField(max_length=200)),
                ('folded_title', models.TextField(editable=False)),
                ('description', models.TextField(blank=True)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('trashed_with', models.CharField(blank=True, help_text='The note whose deletion took this one along.', max_length=24)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notes', to=settings.AUTH_USER_MODEL)),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='children', to='playground.note')),
            ],
        ),
        migrations.CreateModel(
            name='DatabaseRow',
            fields=[
                ('id', models.CharField(editable=False, max_length=24, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('trashed_at', models.DateTimeField(blank=True, null=True)),
                ('position', models.PositiveIntegerField()),
                ('cells', models.JSONField(blank=True, default=dict)),
                ('database', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='playground.note')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Block',
            fields=[
                ('id', models.CharField(editable=False, max_length=24, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('trashed_at', models.DateTimeField(blank=True, null=True)),
                ('position', models.PositiveIntegerField()),
                ('fields', models.JSONField()),
                ('page', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='blocks', to='playground.note')),
            ],
            options={
                'ordering': ['position', 'created_at', 'id'],
            },
        ),
        migrations.CreateModel(
            name='NoteSearchEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(max_length=24, unique=True)),
                ('title', models.TextField()),
                ('body', models.TextField()),
                ('note', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.note')),
            ],
            options={
                'verbose_name_plural': 'note search entries',
            },
        ),
        migrations.CreateModel(
            name='Property',
            fields=[
                ('id', models.CharField(editable=False, max_length=24, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('trashed_at', models.DateTimeField(blank=True, null=True)),
                ('position', models.PositiveIntegerField()),
                ('name', models.CharField(max_length=80)),
                ('type', models.CharField(max_length=16)),
                ('options', models.JSONField(blank=True, default=list, help_text='Pairs of id and label.')),
                ('database', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='properties', to='playground.note')),
            ],
            options={
                'verbose_name_plural': 'properties',
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='DatabaseView',
            fields=[
                ('id', models.CharField(editable=False, max_length=24, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('trashed_at', models.DateTimeField(blank=True, null=True)),
                ('position', models.PositiveIntegerField()),
                ('name', models.CharField(max_length=80)),
                ('layout', models.CharField(choices=[('table', 'Table'), ('board', 'Board')], max_length=8)),
                ('descending', models.BooleanField(default=False)),
                ('database', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='views', to='playground.note')),
                ('group_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='playground.property')),
                ('sort_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='playground.property')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.AddField(
            model_name='session',
            name='revision',
            field=models.ForeignKey(blank=True, help_text='Used instead of the latest.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.revision'),
        ),
        migrations.AddField(
            model_name='revision',
            name='agent',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='playground.agent'),
        ),
        migrations.AddField(
            model_name='revision',
            name='author',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='agent',
            name='head',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='playground.revision'),
        ),
        migrations.CreateModel(
            name='ModelKey',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('name', models.CharField(max_length=100)),
                ('provider', models.CharField(max_length=40)),
                ('base_url', models.CharField(blank=True, help_text='Blank means the provider’s own.', max_length=500, verbose_name='URL')),
                ('hint', models.CharField(blank=True, max_length=4, verbose_name='key ends in')),
                ('for_everyone', models.BooleanField(default=False, help_text='Its owner can always use it.')),
                ('model_names', models.JSONField(blank=True, default=list, help_text='As the provider listed them at the last test.')),
                ('tested_at', models.DateTimeField(blank=True, help_text='When it last passed the test.', null=True)),
                ('owner', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='own_model_keys', to=settings.AUTH_USER_MODEL)),
                ('users', models.ManyToManyField(blank=True, related_name='model_keys', to=settings.AUTH_USER_MODEL)),
                ('secret', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='playground.secret')),
            ],
            options={
                'ordering': ['created_at'],
            },
        ),
        migrations.CreateModel(
            name='Harness',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('slug', models.SlugField(max_length=40, unique=True)),
                ('name', models.CharField(max_length=100)),
                ('command', models.JSONField()),
                ('env', models.ForeignKey(help_text='A JSON object.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='playground.secret')),
            ],
            options={
                'verbose_name_plural': 'harnesses',
            },
        ),
        migrations.CreateModel(
            name='SignInLink',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('destination', models.CharField(max_length=1000)),
                ('expires_at', models.DateTimeField()),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='StoredMessage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField()),
                ('body', models.JSONField()),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.session')),
            ],
        ),
        migrations.CreateModel(
            name='Step',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('seq', models.PositiveIntegerField()),
                ('status', models.CharField(default='running', max_length=10)),
                ('model', models.CharField(max_length=200)),
                ('settings', models.JSONField(default=dict)),
                ('history', models.JSONField(default=list, help_text='Inclusive ranges of message positions.')),
                ('trim', models.JSONField(help_text='A `domain.trimming.Trim` that was applied to the history.', null=True)),
                ('input_tokens', models.PositiveBigIntegerField(default=0)),
                ('output_tokens', models.PositiveBigIntegerField(default=0)),
                ('cost', models.FloatField(null=True)),
                ('first_token_at', models.DateTimeField(null=True)),
                ('ended_at', models.DateTimeField(null=True)),
                ('system', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.blob')),
                ('tools', models.ForeignKey(help_text='JSON: name, description, schema.', on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.blob')),
                ('response', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.storedmessage')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='ToolCall',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('source', models.CharField(blank=True, help_text='Blank for a tool that the model made up.', max_length=200)),
                ('tool_name', models.TextField()),
                ('title', models.TextField(blank=True)),
                ('scope', models.CharField(blank=True, max_length=200)),
                ('seq', models.PositiveIntegerField(default=0)),
                ('changed', models.PositiveIntegerField(default=0, help_text='The seq of its latest event.')),
                ('wire_id', models.TextField(blank=True)),
                ('name', models.TextField(help_text='The wire name, as the model or the harness sent it.')),
                ('effect', models.CharField(default='write', max_length=10)),
                ('input', models.JSONField(default=dict)),
                ('original_input', models.JSONField(help_text="The model's arguments, if the user edited them.", null=True)),
                ('state', models.CharField(default='pending', max_length=10)),
                ('waits_for', models.CharField(blank=True, max_length=10)),
                ('live', models.BooleanField(default=False, help_text='A process waits on the user, and the wait ends with it.')),
                ('parked_until', models.DateTimeField(db_index=True, null=True)),
                ('preview', models.JSONField(default=dict)),
                ('schema', models.JSONField(help_text="For checking edits. Without it, arguments can't be edited.", null=True)),
                ('grantable', models.BooleanField(default=False)),
                ('basis', models.CharField(blank=True, max_length=20)),
                ('reason', models.TextField(blank=True)),
                ('decided_at', models.DateTimeField(null=True)),
                ('note', models.TextField(blank=True)),
                ('question', models.JSONField(null=True)),
                ('answer', models.JSONField(null=True)),
                ('progress', models.TextField(blank=True)),
                ('output', models.TextField(blank=True, help_text='Only the start, if there is an overflow.')),
                ('output_chars', models.PositiveIntegerField(default=0)),
                ('overflow_summary', models.TextField(blank=True, help_text='So that a row never has to load the overflow.')),
                ('images', models.JSONField(default=list)),
                ('image_count', models.PositiveIntegerField(default=0)),
                ('link', models.TextField(blank=True)),
                ('data', models.JSONField(default=dict)),
                ('reported', models.BooleanField(default=False, help_text="Its result is in the model's history.")),
                ('started_at', models.DateTimeField(null=True)),
                ('ended_at', models.DateTimeField(null=True)),
                ('decided_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('grant', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='calls', to='playground.grant')),
                ('overflow', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.blob')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='playground.session')),
                ('step', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='playground.step')),
            ],
        ),
        migrations.AddField(
            model_name='session',
            name='parent_call',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='child_sessions', to='playground.toolcall'),
        ),
        migrations.AddField(
            model_name='event',
            name='call',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='events', to='playground.toolcall'),
        ),
        migrations.CreateModel(
            name='Turn',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('message', models.TextField()),
                ('attachments', models.JSONField(blank=True, default=list, help_text='Each has path, name, size and media_type.')),
                ('status', models.CharField(db_index=True, default='queued', max_length=10)),
                ('position', models.PositiveIntegerField(default=0, help_text='The seq at which it was queued, then started.')),
                ('paused', models.BooleanField(default=False, help_text='Queued, but held back since Stop.')),
                ('dropped', models.CharField(blank=True, choices=[('removed', 'Removed'), ('rewound', 'Rewound')], max_length=10)),
                ('idempotency_key', models.CharField(blank=True, max_length=255)),
                ('draft', models.JSONField(blank=True, help_text='The unsaved setup that it ran with, if any.', null=True)),
                ('build_kit', models.BooleanField(default=False)),
                ('workspace', models.TextField(blank=True, help_text='The folder that it worked in.')),
                ('attempt', models.PositiveIntegerField(default=0, help_text='Only the worker that holds this number may write.')),
                ('parked', models.BooleanField(default=False, help_text='Unfinished, but no worker holds it or is due to.')),
                ('at_ceiling', models.BooleanField(default=False)),
                ('started_at', models.DateTimeField(blank=True, null=True)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('revision', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.revision')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='turns', to='playground.session')),
            ],
        ),
        migrations.AddField(
            model_name='toolcall',
            name='turn',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='playground.turn'),
        ),
        migrations.AddField(
            model_name='storedmessage',
            name='turn',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.turn'),
        ),
        migrations.AddField(
            model_name='step',
            name='turn',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='playground.turn'),
        ),
        migrations.CreateModel(
            name='Share',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('digest', models.CharField(blank=True, db_index=True, help_text="Of the link's token.", max_length=64)),
                ('snapshot', models.JSONField()),
                ('include_payloads', models.BooleanField(default=False)),
                ('include_context', models.BooleanField(default=False)),
                ('signed_in_only', models.BooleanField(default=False)),
                ('expires_at', models.DateTimeField(blank=True, null=True)),
                ('revoked_at', models.DateTimeField(blank=True, null=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shares', to=settings.AUTH_USER_MODEL)),
                ('turn', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shares', to='playground.turn')),
            ],
            options={
                'verbose_name': 'share link',
            },
        ),
        migrations.CreateModel(
            name='Part',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('kind', models.CharField(choices=[('text', 'Text'), ('reasoning', 'Reasoning'), ('plan', 'Plan')], max_length=10)),
                ('text', models.TextField(blank=True)),
                ('seq', models.PositiveIntegerField()),
                ('changed', models.PositiveIntegerField(help_text='The seq at which it opened or closed.')),
                ('streaming', models.BooleanField(default=True)),
                ('discarded', models.BooleanField(default=False, help_text='Its step was cut short and asked again.')),
                ('step', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='parts', to='playground.step')),
                ('turn', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='parts', to='playground.turn')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='HarnessSession',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('remote_id', models.TextField()),
                ('cost', models.FloatField(default=0, help_text='The total that it last reported, in US dollars.')),
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.session')),
                ('turn', models.ForeignKey(help_text='The last that it was sent.', on_delete=django.db.models.deletion.CASCADE, related_name='+', to='playground.turn')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='grant',
            name='turn',
            field=models.ForeignKey(help_text='Where it was given.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='playground.turn'),
        ),
        migrations.AddField(
            model_name='event',
            name='turn',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='playground.turn'),
        ),
        migrations.AddConstraint(
            model_name='blob',
            constraint=models.UniqueConstraint(fields=('session', 'digest'), name='blob_once'),
        ),
        migrations.AddConstraint(
            model_name='condition',
            constraint=models.UniqueConstraint(fields=('source', 'fingerprint'), name='condition_found_once'),
        ),
        migrations.AddConstraint(
            model_name='connection',
            constraint=models.UniqueConstraint(fields=('app', 'user'), name='one_connection'),
        ),
        migrations.AddConstraint(
            model_name='connectionsecret',
            constraint=models.UniqueConstraint(fields=('connection', 'key'), name='one_connection_secret'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=models.Index(fields=['owner', 'folded_title'], name='playground__owner_i_114337_idx'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=models.Index(fields=['owner', 'parent', 'folded_title'], name='playground__owner_i_d19d2e_idx'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=models.Index(fields=['owner', 'updated_at'], name='playground__owner_i_d489f6_idx'),
        ),
        migrations.AddIndex(
            model_name='databaserow',
            index=models.Index(fields=['database', 'position'], name='playground__databas_1bc33a_idx'),
        ),
        migrations.AddConstraint(
            model_name='revision',
            constraint=models.UniqueConstraint(fields=('agent', 'number'), name='revision_number'),
        ),
        migrations.AddIndex(
            model_name='session',
            index=models.Index(fields=['user', '-active_at'], name='playground__user_id_f5ea33_idx'),
        ),
        migrations.AddIndex(
            model_name='turn',
            index=models.Index(fields=['session', 'position'], name='playground__session_2376aa_idx'),
        ),
        migrations.AddIndex(
            model_name='turn',
            index=models.Index(fields=['session', 'status'], name='playground__session_402e47_idx'),
        ),
        migrations.AddConstraint(
            model_name='turn',
            constraint=models.UniqueConstraint(condition=models.Q(('idempotency_key', ''), _negated=True), fields=('session', 'idempotency_key'), name='turn_sent_once'),
        ),
        migrations.AddConstraint(
            model_name='turn',
            constraint=models.UniqueConstraint(condition=models.Q(('status__in', ['running', 'waiting'])), fields=('session',), name='one_active_turn'),
        ),
        migrations.AddIndex(
            model_name='toolcall',
            index=models.Index(condition=models.Q(('state', 'waiting')), fields=['session'], name='waiting_calls'),
        ),
        migrations.AddConstraint(
            model_name='storedmessage',
            constraint=models.UniqueConstraint(fields=('session', 'position'), name='message_position'),
        ),
        migrations.AddConstraint(
            model_name='grant',
            constraint=models.UniqueConstraint(condition=models.Q(('revoked_at', None)), fields=('user', 'agent', 'source', 'tool_name'), name='one_grant'),
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(fields=['session', 'kind'], name='playground__session_15070b_idx'),
        ),
        migrations.AddConstraint(
            model_name='event',
            constraint=models.UniqueConstraint(fields=('session', 'seq'), name='event_seq'),
        ),
    ]
